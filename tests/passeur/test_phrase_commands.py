import json

import numpy as np
import pytest
from click.testing import CliRunner

from models.artifact import Artifact
from models.loading import load_translator
from models.nbest import NBestEntry, format_entry
from models.runtime import Runtime
from models.translator import Direction, SearchOptions
from passeur.cli import main
from tests.models.phrase.toy import ToySystem
from tests.training.phrase.grammar import sentence_pairs, write_corpus

EN_FR = Direction("en", "fr")
PAIR = "--source", "en", "--target", "fr"


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def translate(model, sentences, **options):
    translator = load_translator([Artifact.open(model)], Runtime())
    return translator.translate(sentences, SearchOptions(EN_FR, **options))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrase")
    (folder / "more.fr").write_text("Un Zorb voit ce chat.\n\n")
    corpus = write_corpus(folder / "corpus.tsv", sentence_pairs(1200))
    output = run("train", "phrase", corpus, *PAIR, "--monolingual", folder / "more.fr", "--out", folder / "toy")
    assert "in the dev set" in output
    return folder / "toy"


def test_a_trained_model_translates_new_sentences(model):
    english, french = zip(*sentence_pairs(50, seed=1), strict=True)
    assert [best.text for [best] in translate(model, english)] == list(french)
    assert Artifact.open(model).manifest.scores["dev_bleu"] > 95
    assert "Zorb" in (model / "target.words.txt").read_text()


def test_unknown_words_and_marks_pass_through_with_their_places(model):
    sentence = "This red cat sees ⟦0⟧ (Łódź-7)."
    [[best]] = translate(model, [sentence], derivation=True, alignments=True)

    assert best.text == "Ce chat rouge voit ⟦0⟧ (Łódź-7)."
    assert ("Łódź-7", "Łódź-7") in [(sentence[slice(*step.source_span)], step.target) for step in best.derivation]
    words = [best.text[slice(*span)] for span in best.alignment.target_words]
    assert words == ["Ce", "chat", "rouge", "voit", "⟦0⟧", "(", "Łódź-7", ")", "."]
    assert np.sum(best.alignment.weights, axis=1) == pytest.approx(1)
    assert best.alignment.weights[4][4] == 1


def test_a_translation_does_not_depend_on_its_batch(model):
    sentences = [english for english, _ in sentence_pairs(5, seed=2)]
    assert translate(model, sentences, n_best=5)[3] == translate(model, sentences[3:4], n_best=5)[0]


def test_tables_are_mapped_and_not_read(model):
    system = load_translator([Artifact.open(model)], Runtime()).decoder.system
    assert isinstance(system.table.scores.base, np.memmap)
    assert isinstance(system.language_model.words.base, np.memmap)


def test_looking_a_phrase_up(model):
    assert run("phrases", "toy", "red", "cat", "--models", model.parent).splitlines()[2].startswith("chat rouge")
    assert "no translation" in run("phrases", model, "zebra", status=1)
    assert "not phrase-based" in run("phrases", "en-fr", "cat", status=1)


def test_export_then_import_keeps_translations_and_scores(model, tmp_path):
    sentence = "A sad king likes my | book?"
    (tmp_path / "text").write_text(sentence)
    run("export", "moses", model, "--out", tmp_path / "moses", "--text", tmp_path / "text")
    assert "--source" in run("import", "moses", tmp_path / "moses", "--out", tmp_path / "back", status=1)
    pair = "--source=EN", "--target=French"
    assert "translates en-fr" in run("import", "moses", tmp_path / "moses/moses.ini", *pair, "--out", tmp_path / "back")

    [[back]] = translate(tmp_path / "back", (tmp_path / "moses/input.txt").read_text().splitlines())
    [[original]] = translate(model, [sentence])
    assert back.text.replace("&#124;", "|").capitalize() == original.text
    assert back.features == pytest.approx(original.features, abs=1e-3)


def test_tuning_mends_bad_weights(model, tmp_path):
    run("export", "moses", model, "--out", tmp_path / "moses")
    ini = tmp_path / "moses/moses.ini"
    ini.write_text(ini.read_text().replace("Distortion0= ", "Distortion0= -2 #").replace("LM0= ", "LM0= 0.01 #"))
    run("import", "moses", ini, *PAIR, "--out", tmp_path / "bad")
    pairs = [(en.lower()[:-1] + " ?", fr.lower()) for en, fr in sentence_pairs(130, seed=3) if en.endswith("?")]
    dev = write_corpus(tmp_path / "dev.tsv", [(en.replace(" ?", " ￭?"), fr) for en, fr in pairs])

    manifest, card = tmp_path / "bad/manifest.json", tmp_path / "bad/README.md"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"licence": "CC0"}))
    card.write_text("Ours")

    output = run("tune", "decoder", tmp_path / "bad", dev, "--out", tmp_path / "bad")

    assert float(output.splitlines()[0].split()[-1]) < 60
    assert Artifact.open(tmp_path / "bad").manifest.scores["dev_bleu"] > 90
    assert (Artifact.open(tmp_path / "bad").manifest.licence, card.read_text()) == ("CC0", "Ours")
    assert "time is up" in run("tune", "decoder", model, dev, "--out", tmp_path / "hurried", "--minutes", 1e-9)


def test_a_corpus_with_nothing_to_learn_from_is_refused(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.tsv", [("cat", "chat " * 20)])
    assert "no pair" in run("train", "phrase", corpus, *PAIR, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


def test_a_tiny_corpus_trains_untuned(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.tsv", sentence_pairs(40))
    dev = write_corpus(tmp_path / "dev.tsv", sentence_pairs(20, seed=4))
    assert "not tuned" in run("train", "phrase", corpus, *PAIR, "--dev", dev, "--out", tmp_path / "out")
    assert "tuning needs 50" in run("tune", "decoder", tmp_path / "out", dev, "--out", tmp_path / "out", status=1)
    english, french = sentence_pairs(1)[0]
    assert translate(tmp_path / "out", [english])[0][0].text == french


def test_the_language_model_never_sees_the_dev_set(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.tsv", sentence_pairs(40))
    dev = write_corpus(tmp_path / "dev.tsv", [("A cat sees Oz.", "Un chat voit Oz.")])
    (tmp_path / "more").write_text("Un chat voit  Oz.\nUn chat voit Ys.\n")
    run("train", "phrase", corpus, *PAIR, "--dev", dev, "--monolingual", tmp_path / "more", "--out", tmp_path / "out")
    assert {"Oz", "Ys"} & set((tmp_path / "out/target.words.txt").read_text().split()) == {"Ys"}


def test_a_failed_import_names_the_line_and_writes_nothing(tmp_path):
    ini = ToySystem(0).write(tmp_path)
    (tmp_path / "phrases").write_text("a ||| x ||| 1 1\na ||| x\n")
    assert "phrases, line 2" in run("import", "moses", ini, *PAIR, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


def test_tuning_rescoring_weights(tmp_path):
    references = [french for _, french in sentence_pairs(10)]
    entries = [
        NBestEntry(segment, text, {"score": own, "en-fr": neural}, 0.0)
        for segment, french in enumerate(references)
        for text, own, neural in [(french, -2.0, -0.5), ("un deux trois quatre", -1.0, -3.0)]
    ]
    nbest, truth, weights = (tmp_path / name for name in ("dev.nbest", "dev.fr", "weights.json"))
    nbest.write_text("".join(format_entry(entry) + "\n" for entry in entries))
    truth.write_text("\n".join(references))

    output = run("tune", "rescoring", nbest, truth, "--out", weights)

    scores = {name: float(value) for name, value in map(str.split, output.splitlines()[1:])}
    assert scores["baseline"] < 5
    assert scores["tuned"] == scores["oracle"] == 100
    tuned = json.loads(weights.read_text())
    assert 2.5 * tuned["en-fr"] > tuned["score"]
    assert "features are: score, en-fr" in run(
        "tune", "rescoring", nbest, truth, "--out", weights, "--feature", "x", status=1
    )
    assert "overwrite" in run("tune", "rescoring", nbest, truth, "--out", truth, status=1)
    truth.write_text("\n".join(references[:5]))
    assert "segment 5" in run("tune", "rescoring", nbest, truth, "--out", weights, status=1)
