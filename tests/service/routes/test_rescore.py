import pytest

from models.translator import Candidates, Direction
from tests.service.fakes import write_fake_model
from tests.service.text.support import bundled


def rescore(client, candidates, text="The cat sleeps.", **fields):
    segments = [{"text": text, "candidates": candidates}]
    return client.post("/v1/rescore", json={"source": "en", "target": "fr", "segments": segments, **fields})


def ranked(*arguments, **fields):
    return rescore(*arguments, **fields).json()["segments"][0]["candidates"]


def test_a_score_is_the_log_probability_per_piece_over_all_sentences(make_client):
    translator = bundled().engine._model([bundled().catalog.named("en-fr")])
    pairs = [Candidates("The cat sleeps.", ["Le chat dort."]), Candidates("It rains.", ["Il pleut."])]
    [[first], [second]] = translator.score(pairs, Direction("en", "fr"))
    texts = ["Il pleut.", "", "Le chat dort. Il pleut.", "Le chat dort. Il pleut.", "Oui. Le chat dort. Il pleut."]
    order = ranked(make_client(bundled().engine), [{"text": text} for text in texts], "The cat sleeps. It rains.")
    assert [each["index"] for each in order[:2]] == [2, 3]
    assert len(order) == 5
    expected = (first.log_probability + second.log_probability) / (first.length + second.length)
    assert order[0]["features"] == {"en-fr": pytest.approx(expected)}


def test_the_default_is_an_even_average_and_weights_replace_it(make_client, tmp_path):
    write_fake_model(tmp_path / "other")
    client = make_client(models=[tmp_path])
    candidates = [{"text": "a", "score": -9, "features": {"lm": 2}}, {"text": "bbb", "score": -1}]  # the model: -1, -2

    def scores(**fields):
        return [(each["index"], pytest.approx(each["score"])) for each in ranked(client, candidates, **fields)]

    assert scores() == [(1, -1.5), (0, -5)]
    assert scores(model=["en-fr", "other"]) == [(1, -5 / 3), (0, -11 / 3)]
    assert scores(weights={"en-fr": 1, "lm": 0.25}) == [(0, -0.5), (1, -2)]
    assert ranked(client, []) == []


@pytest.mark.parametrize(
    ("candidates", "weights", "status", "cause"),
    [
        ([{"text": "a"}] * 4, None, 413, "max_candidates"),
        ([{"text": "a", "score": 1}, {"text": "b"}], None, 422, "all or none"),
        ([{"text": "a"}], {"lm": 1}, 422, "the features are: en-fr"),
        ([{"text": "a"}], {}, 422, "all 0"),
        ([{"text": "a", "score": 1e308}], {"score": 1e308}, 422, "too large"),
    ],
)
def test_a_refusal_names_its_cause(make_client, candidates, weights, status, cause):
    response = rescore(make_client(limits={"max_candidates": 3}), candidates, weights=weights)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]
