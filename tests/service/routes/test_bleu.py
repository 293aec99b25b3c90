import random

import pytest
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest


def sentences(seed, count=60):
    """Copies of the same sentences, each with its own mistakes. Some are empty."""
    truth, noise = random.Random(0), random.Random(seed)
    lines = [[truth.choice("Abcdef,.") for _ in range(truth.randrange(12))] for _ in range(count)]
    return [" ".join(word if noise.random() < 0.8 else "a" for word in line) for line in lines]


def score(client, hypotheses, references, baselines=None, **fields):
    segments = [
        {"hypothesis": hypothesis, "references": list(texts), "baseline": baselines and baselines[index]}
        for index, (hypothesis, *texts) in enumerate(zip(hypotheses, *references, strict=True))
    ]
    return client.post("/v1/bleu", json={"segments": segments, **fields}).json()


def test_the_classic_example(client):
    report = score(client, ["the " * 7], [["the cat is on the mat"], ["there is a cat on the mat"]])
    assert (report["matches"][0], report["totals"][0], report["precisions"][0]) == (2, 7, pytest.approx(200 / 7))


@pytest.mark.parametrize("options", [{}, {"tokenize": "char", "lowercase": True}])
def test_scores_are_sacrebleus_however_the_work_is_sliced(client, monkeypatch, options):
    monkeypatch.setattr("service.bleu._SLICE_CHARACTERS", 500)
    hypotheses, references = sentences(1), [sentences(2), sentences(3)]
    report = score(client, hypotheses, references, chrf=True, sentence_scores=True, **options)
    bleu, chrf = BLEU(**options), CHRF(lowercase=bool(options))
    assert (report["score"], report["signature"]) == (
        bleu.corpus_score(hypotheses, references).score,
        str(bleu.get_signature()),
    )
    assert report["chrf"] == {
        "score": chrf.corpus_score(hypotheses, references).score,
        "signature": str(chrf.get_signature()),
    }
    by_sentence = BLEU(effective_order=True, **options).sentence_score
    assert report["sentence_scores"] == [
        by_sentence(text, texts).score for text, *texts in zip(hypotheses, *references, strict=True)
    ]


def test_the_paired_test_is_sacrebleus_but_for_ties(client):
    ours, theirs, references = sentences(1), sentences(4), [sentences(2)]
    _, results = PairedTest([("theirs", theirs), ("ours", ours)], {"BLEU": BLEU()}, references, "bs")()
    assert score(client, ours, references, theirs)["comparison"]["p_value"] == pytest.approx(results["BLEU"][1].p_value)
    assert score(client, ours, references, ours)["comparison"]["p_value"] == 1


@pytest.mark.parametrize(
    "segments",
    [
        [],
        [{"hypothesis": "a", "references": []}],
        [{"hypothesis": "a", "references": ["a"], "baseline": "a"}, {"hypothesis": "a", "references": ["a"]}],
    ],
)
def test_mismatched_shapes_are_refused(client, segments):
    assert client.post("/v1/bleu", json={"segments": segments}).status_code == 422
