import subprocess
import sys

import pytest
import torch

from models.errors import LimitExceeded, Unsupported
from models.loading import load_translator
from models.runtime import Runtime
from models.translator import Candidates, Direction, SearchOptions
from tests.pretrained import ENGLISH, GERMAN, needs_extra, pretrained

pytestmark = needs_extra
EN_DE = Direction("en", "de")


@pytest.fixture(scope="module", params=["marian", "t5"])
def original(request, tmp_path_factory):
    return pretrained(request.param, tmp_path_factory)


@pytest.fixture(scope="module")
def translator(original):
    return load_translator([original.artifact], Runtime("cpu", "float32"))


def test_greedy_output_is_that_of_transformers(original, translator):
    found = [best for (best,) in translator.translate(ENGLISH, SearchOptions(EN_DE))]

    for sentence, hypothesis in zip(ENGLISH, found, strict=True):
        bound = min(
            3 * len(original.tokenizer.tokenize(sentence)) + 16, original.artifact.manifest.settings["max_pieces"]
        )
        inputs = original.tokenizer(original.prompt + sentence, return_tensors="pt")
        output = original.model.generate(**inputs, num_beams=1, min_new_tokens=1, max_new_tokens=bound)[0]
        assert hypothesis.text.split() == original.tokenizer.decode(output, skip_special_tokens=True).split()
        assert hypothesis.cut_short == (output[-1] != original.tokenizer.eos_token_id)
    assert len({hypothesis.text for hypothesis in found}) > 2, "the model must depend on its source"


def test_scores_are_those_of_transformers(original, translator):
    texts = [GERMAN[0], "", GERMAN[1], GERMAN[0]]
    scores, none = translator.score([Candidates(ENGLISH[0], texts), Candidates(ENGLISH[1], [])], EN_DE)

    assert none == []
    for text, score in zip(texts, scores, strict=True):
        inputs = original.tokenizer(original.prompt + ENGLISH[0], text_target=text, return_tensors="pt")
        with torch.no_grad():
            assert score.normalised == pytest.approx(-original.model(**inputs).loss.item(), abs=1e-3)
        assert score.length == inputs["labels"].shape[1]


def test_each_target_language_has_its_own_prompt(original, translator):
    segments = [Candidates(ENGLISH[0], GERMAN[:1])]
    first, second = (translator.score(segments, pair) for pair in original.artifact.manifest.languages)
    assert first != second


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_rescoring_an_n_best_list_gives_its_scores(original, precision):
    translator = load_translator([original.artifact], Runtime("cpu", precision))
    hypotheses = translator.translate(["Rain.", "A"], SearchOptions(EN_DE, n_best=4, scores=True))[0]

    texts, scores = [one.text for one in hypotheses], [one.score for one in hypotheses]
    assert 1 < len(set(texts)) == len(texts) <= 4
    assert scores == sorted(scores, reverse=True)
    (rescored,) = translator.score([Candidates("Rain.", texts)], EN_DE)
    assert [score.normalised for score in rescored] == pytest.approx(scores, abs=1e-3)


def test_a_sentence_is_bounded_by_its_own_length_whatever_its_batch(translator):
    together = translator.translate(["", *ENGLISH, " "], SearchOptions(EN_DE))

    assert together[1:-1] == [translator.translate([sentence], SearchOptions(EN_DE))[0] for sentence in ENGLISH]
    assert together[0][0].text == together[-1][0].text == ""
    assert translator.translate([], SearchOptions(EN_DE)) == []


@pytest.mark.parametrize("beam_size", [1, 3])
def test_alignments_join_the_words_of_both_texts(translator, beam_size):
    sentences = ["Rain falls.", ENGLISH[1]]
    (hypothesis,), _ = translator.translate(sentences, SearchOptions(EN_DE, beam_size=beam_size, alignments=True))

    alignment = hypothesis.alignment
    assert [sentences[0][start:end] for start, end in alignment.source_words] == ["Rain", "falls", "."]
    assert "".join(hypothesis.text[start:end] for start, end in alignment.target_words) == "".join(
        hypothesis.text.split()
    )
    assert [sum(row) for row in alignment.weights] == pytest.approx([1] * len(alignment.target_words), abs=1e-4)
    assert max(map(max, alignment.weights)) > 0.34


def test_what_the_model_cannot_spell_and_drops_is_reported(translator):
    (plain,), (foreign,) = translator.translate(["A man’s book.", "A man reads 東京 → Łin."], SearchOptions(EN_DE))

    assert foreign.lost == ("東京", "→", "Łin")
    assert plain.lost == ("’",)


def test_a_source_past_the_networks_positions_is_not_cut_in_silence(tmp_path_factory):
    translator = load_translator([pretrained("marian", tmp_path_factory).artifact], Runtime())
    long = " ".join(ENGLISH * 3)

    assert translator.translate([long], SearchOptions(EN_DE, scores=True, alignments=True))[0][0].cut_short
    for segment in (Candidates(long, GERMAN), Candidates(ENGLISH[0], [long])):
        with pytest.raises(LimitExceeded, match="this model accepts 64"):
            translator.score([segment], EN_DE)


def test_serving_needs_neither_torch_nor_transformers(tmp_path_factory):
    script = (
        "import sys; from models.artifact import Artifact; from models.loading import load_translator\n"
        "from models.runtime import Runtime; from models.translator import Direction, SearchOptions\n"
        "translator = load_translator([Artifact.open(sys.argv[1])], Runtime())\n"
        "translator.translate(['Rain.'], SearchOptions(Direction('en', 'de'), scores=True, alignments=True))\n"
        "print(sorted({'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)))"
    )
    folder = pretrained("t5", tmp_path_factory).artifact.path
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "[]\n"


def test_loading_without_the_extra_says_how_to_install_it(original, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(Unsupported, match=r"needs ctranslate2.*pip install .*\[huggingface\]"):
        load_translator([original.artifact], Runtime())
