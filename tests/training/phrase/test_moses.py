import gzip
import math
import re

import pytest

from models.errors import InvalidInput, PasseurError
from models.phrase.decoder import Decoder
from models.phrase.translator import PhraseTranslator
from models.translator import Direction, SearchOptions
from tests.models.phrase.toy import ToySystem, score_sentence
from training.phrase.moses.arpa import read_arpa
from training.phrase.moses.exporting import export_moses
from training.phrase.moses.importing import import_moses

FR_EN = Direction("fr", "en")


def translations(ini):
    translator = PhraseTranslator(Decoder(import_moses(ini), FR_EN))
    return {each.text: each.score for each in translator.translate(["a b q c a"], SearchOptions(FR_EN, n_best=30))[0]}


def test_moses_own_translations_and_scores(shared):
    folder = shared / "data/formats/moses-fr-en"
    expected = (folder / "moses-expected.txt").read_text()
    translator = PhraseTranslator(Decoder(import_moses(folder / "moses.ini"), FR_EN))

    found = [
        best for [best] in translator.translate((folder / "input.fr").read_text().splitlines(), SearchOptions(FR_EN))
    ]

    assert [each.text for each in found] == re.findall(r"TRANSLATION_\d=(.*) ", expected)
    assert [f"{each.score:.3f}" for each in found] == re.findall(r"SCORE_\d = (.*)", expected)


def test_plain_text_goes_through_moses_tokeniser(shared):
    system = import_moses(shared / "data/formats/moses-fr-en/moses.ini", plain_text=True)
    sentence = "Monsieur le Président, ⟦0⟧ et Zorb&Co dans l’article 7."
    [[best]] = PhraseTranslator(Decoder(system, FR_EN)).translate([sentence], SearchOptions(FR_EN, alignments=True))
    assert best.text == "Mr president, ⟦0⟧ and Zorb & Co in article 7."
    assert [best.text[slice(*span)] for span in best.alignment.target_words[:4]] == ["Mr", "president", ",", "⟦0⟧"]


@pytest.mark.parametrize(
    ("name", "sentence", "kenlm_log10"),
    [
        ("moses-fr-en/europarl.en.5gram.arpa", "mr president , i would like to thank the rapporteur .", -6.20179),
        ("moses-fr-en/europarl.en.5gram.arpa", "the zzz council of the european union", -111.56072),
        ("irstlm.en.3gram.arpa", "Musharraf ' s Last zzz Act ?", -9.68039),  # KenLM was given </s> at <unk>'s score
    ],
)
def test_language_model_scores_are_kenlms(shared, name, sentence, kenlm_log10):
    model, vocabulary = read_arpa(shared / "data/formats" / name)
    words = [vocabulary.index(word) if word in vocabulary else 0 for word in sentence.split()]
    assert score_sentence(model, words) / math.log(10) == pytest.approx(kenlm_log10, abs=1e-4)


def test_an_exported_system_imports_as_the_same_system(tmp_path):
    ini = ToySystem(3).write(tmp_path)
    export_moses(import_moses(ini), tmp_path / "out")
    assert translations(tmp_path / "out/moses.ini") == pytest.approx(translations(ini), abs=1e-4)
    with pytest.raises(InvalidInput, match="not an empty folder"):
        export_moses(import_moses(ini), tmp_path)


def test_files_as_people_have_them(tmp_path):
    ini = ToySystem(3).write(tmp_path)
    expected = translations(ini)
    for name in "moses.ini", "lm.arpa", "reordering":
        text = (tmp_path / name).read_text().replace("\t", "  ").replace("\n", " \r\n\r\n")
        (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    with_counts = (tmp_path / "phrases").read_bytes().replace(b"\n", b" ||| 0-0 ||| 3 2 1 ||| |||\n")
    (tmp_path / "phrases.gz").write_bytes(gzip.compress(with_counts))
    (tmp_path / "phrases").unlink()
    assert translations(ini) == expected


@pytest.mark.parametrize(
    ("name", "pattern", "replacement", "message"),
    [
        ("phrases", r"\n", "\nno bars\n", r"phrases, line 2: a table line looks like"),
        ("phrases", r"\n", "\na ||| x ||| 0.5\n", r"phrases, line 2: there are 1 scores, where moses.ini says 2"),
        ("phrases", r"\n", "\na ||| x ||| 0,5 1\n", r"phrases, line 2: '0,5'"),
        ("phrases", r"\n", "\na ||| x ||| -1 1\n", r"phrases, line 2: .* negative"),
        ("phrases", r"(?s).*", "", r"phrases has no phrase pairs"),
        ("reordering", r"\n", "\na ||| x ||| 1 1 1 1 1 nan\n", r"reordering, line 2: 'nan'"),
        ("lm.arpa", r"\t<unk>", "\t<unk> x y", r"lm.arpa, line 7: a 1-gram is"),
        ("lm.arpa", r"\tx\t", "\tw\t", r"lm.arpa, line \d+: 'x' is not among the 1-grams"),
        ("lm.arpa", r"(3-grams:\n\S+\t).*", r"\1</s> x x", r"lm.arpa, line \d+: this n-gram without its last word"),
        ("lm.arpa", r"(3-grams:\n)(.*\n).*\n", r"\1\2\2", r"lm.arpa, line \d+: this n-gram is listed twice"),
        ("lm.arpa", r"(?s)\\3-grams.*", "", r"cut short"),
        ("lm.arpa", r"\\data", "", r"not an ARPA file"),
        ("moses.ini", r"\nDistortion\n", "\nOpSequenceModel path=x\n", r"line 5: the feature OpSequenceModel is not"),
        ("moses.ini", r"\nDistortion\n", "\nKENLM path=x\n", r"a second KENLM"),
        ("moses.ini", r"wbe-msd", "hier-mslr", r"type=hier-mslr-bidirectional-fe-allff is not supported"),
        ("moses.ini", r"KENLM (.*)order=3", r"SRILM \1order=2", r"order=2 is not supported for lm.arpa"),
        ("moses.ini", r"factor=0", "factor=1", r"KENLM with factor=1"),
        ("moses.ini", r"^", "[input-factors]\n0\n1\n", r"\[input-factors\] 0 1 is not supported"),
        ("moses.ini", r"^", "[ttable-file]\n0 0 0 5 x\n", r"\[ttable-file\]"),
        ("moses.ini", r"\n3\n", "\n-1\n", r"--distortion-limit"),
        ("moses.ini", r"TM0= \S+", "TM0=", r"TM0 needs 2 under \[weight\], and has 1"),
        ("moses.ini", r"\nDistortion\n", "\n", r"names Distortion0, which is not under"),
        ("moses.ini", r"path=phrases", "path=gone", r"gone, does not exist"),
    ],
)
def test_what_is_malformed_or_unsupported_is_refused_by_name(name, pattern, replacement, message, tmp_path):
    ini = ToySystem(3).write(tmp_path)
    (tmp_path / name).write_text(re.sub(pattern, replacement, (tmp_path / name).read_text(), count=1))
    with pytest.raises(PasseurError, match=message):
        import_moses(ini)
