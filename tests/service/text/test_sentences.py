"""What happens when a model gets a sentence wrong."""

import re

import pytest

from models.translator import Hypothesis
from service.text.glossary import Glossary
from tests.service.text.support import Scripted, rot13, run, scripted


def codes(translation):
    return [warning.code for warning in translation.warnings]


@pytest.mark.parametrize(
    "text", ["", " ", "-", "28", "14:05", "🍲 🍲", "3.5 %", "https://a.org", "{name}: %d", "\n\t\r\n"]
)
def test_nothing_to_translate_never_reaches_the_model(text):
    model = Scripted()
    assert run(model.pipeline(), text).text == text
    assert model.seen == []


def test_a_sound_sentence_is_decoded_once():
    model = Scripted()
    run(model.pipeline(), "It cost 1.5 euros at www.a.org.")
    assert model.seen == ["It cost 1.5 euros at ⟦0⟧."]


def test_another_hypothesis_is_taken_when_the_first_drops_a_span():
    translation = scripted("See www.a.org now.", lambda _: ["Voir maintenant.", "Voir ⟦0⟧ ⟦0⟧.", "Voir ⟦0⟧ vite."])
    assert (translation.text, codes(translation)) == ("Voir www.a.org vite.", [])


def test_a_model_without_placeholders_keeps_every_span_and_the_caller_is_told():
    translation = scripted("Give %s to Łukasz for 1,001 days.", lambda text: rot13(re.sub(r"[^a-zA-Z .]", "", text)))
    assert (translation.text, codes(translation)) == ("Tvir %s gb Łukasz sbe 1 001 qnlf.", ["in_parts"])


def test_fields_filled_by_position_keep_their_order():
    def swap(text):
        return rot13(text).translate(str.maketrans("01", "10")) if "⟦1⟧" in text else rot13(text)

    assert scripted("From %s to %c", swap).text == "Sebz %s gb %c"
    assert scripted("From {a} to {b}", swap).text == "Sebz {b} gb {a}"


def test_more_spans_than_placeholders():
    fields = [f"{{f{number}}}" for number in range(25)]
    assert scripted(" or ".join(fields)).text == " be ".join(fields)


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("1,001", "1,001", "1 001"),  # which would be one and a thousandth
        ("1,001", "1001", "1001"),
        ("1,234.5", "1 234,6", "1 234,5"),
        ("-5", "5", "-5"),
        ("5 p.m.", "17 h", "17 h"),
        ("11:30 p.m.", "11 h 30", "23:30"),
        ("11 PM", "11 h", "23:00"),
        ("11 PM", "11 h du soir", "11 h du soir"),
        ("8am", "20 h", "8:00"),
        ("12:30 a.m.", "12 h 30", "0:30"),
        ("2 to 5 pm", "14 h à 17 h", "14 h à 17 h"),
        ("14:05", "14 h 05", "14 h 05"),
        ("14:05", "15 h 05", "14:05"),
        ("1990s", "90", "90"),
        ("version 3.10", "version 3,10", "version 3.10"),
    ],
)
def test_numbers_keep_their_values(source, written, expected):
    def write(text):
        return text if "⟦" in text else f"At {written} then"

    assert scripted(f"At {source} then", write).text == f"At {expected} then"


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("cat", "chat chat chat", "chat"),
        ("No, no, no!", "Non, non !", "Non, non, non !"),
        ("We get up", "Nous nous levons", "Nous nous levons"),
        ("The big old red door", "La porte porte rouge rouge", "La porte rouge"),
        ("Stop!", "Arrête.", "Arrête !"),
        ("Main menu", "Menu principal.", "Menu principal"),
    ],
)
def test_repetitions_and_endings_follow_the_source(source, written, expected):
    translation = scripted(source, lambda _: written)
    assert (translation.text, codes(translation)) == (expected, [])


def test_a_repetition_that_a_model_drops_is_translated_word_by_word():
    translation = scripted("very very very good", lambda source: "très bon" if "good" in source else "très")
    assert (translation.text, codes(translation)) == ("très très très bon", [])


def test_brackets_around_a_sentence_are_not_shown():
    assert scripted("[door closes]", {"door closes": "bruit de porte"}.get).text == "[bruit de porte]"


def test_an_omission_is_mended_clause_by_clause():
    text = "The old man reads a book, the young woman writes a letter, the small child draws a house."
    assert scripted(text, lambda shown: rot13(shown.partition(",")[0])).text == rot13(text)


@pytest.mark.parametrize(
    ("written", "code", "expected"),
    [
        (
            Hypothesis("Le vieil homme lit un très long livre", cut_short=True),
            "cut_short",
            "Le vieil homme lit un très long livre",
        ),
        ("Lit", "omission", "Lit"),
        ("Le vieil homme lit un tr\ufffds long livre", "garbled", "Le vieil homme lit un tr\ufffds long livre"),
        ("", "untranslated", "The old man reads a very long book"),
        ("⟦3⟧", "untranslated", "The old man reads a very long book"),
    ],
)
def test_what_cannot_be_mended_is_told(written, code, expected):
    translation = scripted("The old man reads a very long book", lambda _: written)
    assert (translation.text, codes(translation)) == (expected, [code])
    assert translation.cut_short == (code == "cut_short")


def test_what_a_vocabulary_cannot_spell_is_hidden():
    def write(text):
        return Hypothesis(text.replace("ë", ""), lost=("ë",) * ("ë" in text))

    assert scripted("a canoë here", write).text == "a canoë here"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Car and red car.", "Auto naq bolide."),
        ("A carpet, a Bill, a bill.", "N pnecrg, n Guillaume, n ovyy."),
        ("THE CAR STOPS", "GUR AUTO FGBCF"),
        ("Use C++ at www.car.org", "Hfr Cpp ng www.car.org"),
    ],
)
def test_glossary_terms_are_whole_words_and_the_longest_wins(text, expected):
    glossary = Glossary({"car": "auto", "red car": "bolide", "Bill": "Guillaume", "C++": "Cpp"})
    assert scripted(text, glossary=glossary).text == expected
