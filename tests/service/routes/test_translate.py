import json

import pytest

from models.errors import InvalidInput
from models.translator import Direction
from tests.service.fakes import InlineEngine, write_fake_model
from tests.service.text.support import Scripted, bundled, rot13

EN_FR = {"source": "en", "target": "fr"}


def post(client, text, path="/v1/translate", **fields):
    return client.post(path, json={"text": text, **EN_FR, **fields})


def test_one_translation_for_each_text(make_client):
    client = make_client(Scripted().engine())
    assert post(client, "A cat.").json() == {"model": "en-fr", "translations": [{"text": "N png."}]}
    assert [each["text"] for each in post(client, ["b", "", "a", "b"]).json()["translations"]] == ["o", "", "n", "o"]
    assert post(client, []).json()["translations"] == []


def test_detection_and_pivots_are_told(make_client, tmp_path):
    write_fake_model(tmp_path / "german", languages=[Direction("en", "de")])
    client = make_client(Scripted().engine(), models=[tmp_path])
    answer = post(client, ["Where is the station?", "Où est la gare ?"], source="auto", target="de").json()
    assert answer["model"] == "german, en-fr>german"
    assert [(each["detected"]["language"], each.get("via")) for each in answer["translations"]] == [
        ("en", None),
        ("fr", "en"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The cat sleeps.",
        "- He doesn’t read www.example.org. 🍲 WHERE IS THE RED BICYCLE?\nZoë has **1,001** trees in Łódź.",
        "28",
    ],
)
def test_rescoring_an_n_best_list_gives_its_scores(make_client, text):
    client = make_client(bundled().engine)
    [translation] = post(client, text, n_best=4).json()["translations"]
    alternatives = translation["alternatives"]
    segment = {"text": text, "candidates": [{"text": each["text"]} for each in alternatives]}
    [rescored] = client.post("/v1/rescore", json={**EN_FR, "segments": [segment]}).json()["segments"]
    assert len({each["text"] for each in alternatives}) == (1 if text == "28" else 4)
    assert (translation["text"], translation["score"]) == (alternatives[0]["text"], alternatives[0]["score"])
    assert [(each["text"], each["score"]) for each in rescored["candidates"]] == [
        (each["text"], pytest.approx(each["score"])) for each in alternatives
    ]


def test_one_model_reranks_anothers_list(make_client, tmp_path):
    write_fake_model(tmp_path / "phrases")
    proposer = Scripted(lambda _: ["Le chien dort.", "Le chat dormir.", "Le chat dort."], can_score=False)
    judge = bundled().engine._model([bundled().catalog.named("en-fr")])
    client = make_client(
        InlineEngine(lambda models: proposer if models[0].name == "phrases" else judge), models=[tmp_path]
    )

    def best(**fields):
        return post(client, "The cat sleeps.", model="phrases", **fields).json()["translations"][0]

    reranked = best(rescore_with="en-fr", rescore_depth=1000, weights={"en-fr": 1, "rank": -0.01})
    features = reranked["alternatives"][0]["features"]
    assert (best()["text"], reranked["text"]) == ("Le chien dort.", "Le chat dort.")
    assert (features["score"], reranked["score"]) == (-3, pytest.approx(features["en-fr"] - 0.02))


def test_a_named_glossary_is_read_again_when_it_changes(make_client, tmp_path):
    client = make_client(Scripted().engine(), glossaries=tmp_path)
    for word in ("matou", "félin"):
        (tmp_path / "pets.csv").write_text(f"cat,{word}", encoding="utf-8")
        assert post(client, "a cat", glossary="pets").json()["translations"] == [{"text": f"n {word}"}]
    refusal = post(client, "a cat", glossary=f"../{tmp_path.name}/pets")
    assert (refusal.status_code, refusal.json()["error"]["message"][-4:]) == (404, "pets")


def test_a_stream_reports_progress_and_a_late_error(make_client):
    def write(text):
        if "bad" in text:
            raise InvalidInput("a bad sentence")
        return rot13(text)

    client = make_client(Scripted(write).engine())
    text = "A cat sleeps.\n" * 500
    parts = [json.loads(line) for line in post(client, text, "/v1/translate/stream").iter_lines()]
    assert "".join(part["text"] for part in parts) == rot13(text)
    assert parts[0]["done"] < parts[-1]["done"] == parts[-1]["total"]
    *_, last = post(client, text + "A bad one.", "/v1/translate/stream").iter_lines()
    assert json.loads(last)["error"]["message"] == "a bad sentence"
    assert post(client, text, "/v1/translate/stream", target="xx").status_code == 404


@pytest.mark.parametrize(
    ("text", "fields", "status", "cause"),
    [
        (["a"] * 4, {}, 413, "max_items"),
        ("a" * 101, {}, 413, "max_characters"),
        ("a", {"beam_size": 101}, 413, "max_beam_size"),
        ("a", {"n_best": 1001}, 413, "max_n_best"),
        ("a" * 99, {"n_best": 1000}, 413, "max_n_best_characters"),
        ("a", {"model": ["en-fr"] * 9}, 413, "max_ensemble_size"),
        ("a", {"glossary": {"a": "b", "c": "d"}}, 413, "max_glossary_terms"),
        ("<b>" * 4, {"format": "html"}, 413, "max_html_depth"),
        ("a", {"n_best": 11, "alignments": True}, 413, "limit of 10"),
        ("a" * 99, {"n_best": 2, "alignments": True}, 413, "to align"),
        ("a", {"target": "de"}, 404, "en-fr, fr-en"),
        ("a", {"target": "de", "source": "auto"}, 404, "en, fr"),
        ("a", {"model": "/etc"}, 404, "en-fr"),
        ("a", {"n_best": 0}, 422, "n_best"),
        ("a", {"n_best": 2, "format": "html"}, 422, "HTML"),
        ("a", {"weights": {"score": 1}}, 422, "rescore"),
        ("a", {"glossary": {"": "b"}}, 422, "empty"),
    ],
)
def test_a_refusal_names_its_cause_before_any_work(make_client, text, fields, status, cause):
    model = Scripted()
    limits = {
        "max_items": 3,
        "max_characters": 100,
        "max_n_best_characters": 9999,
        "max_glossary_terms": 1,
        "max_html_depth": 3,
    }
    response = post(make_client(model.engine(), limits=limits), text, **fields)
    assert (response.status_code, model.seen) == (status, [])
    assert cause in response.json()["error"]["message"]
