"""Each kind of damage, on the bundled model."""

import re

import pytest

from service.text.glossary import Glossary
from tests.service.text.support import english, french


def test_layout():
    expected = f"{french('A cat sleeps.')}\n\n \r\n  - Un homme lit.\n"
    assert french("A cat sleeps.\n\n \r\n  - A man reads.\n") == expected


@pytest.mark.parametrize(
    ("text", "spans", "word"),
    [
        (
            "See https://example.org/red/house?a=1&copy=2 or write to blue.dog@example.org.",
            ["https://example.org/red/house?a=1&copy=2", "blue.dog@example.org"],
            " ou ",
        ),
        (
            "%1$s gave {count} books to {{user.name}} and [X31X].",
            ["%1$s", "{count}", "{{user.name}}", "[X31X]"],
            "livres",
        ),
        ("The soup is hot. 🍲 Two girls sing.", [". 🍲 Deux"], "soupe"),
        ("Zoë Ibáñez lives in Łódź.", ["Zoë Ibáñez", "Łódź"], " à "),
        ("Zoe\u0308 lives with 田中 in a house of 45 m².", ["Zoe\u0308", "田中", "45 m²"], "maison"),
        ("%s has sent you %d messages.", ["%s", "%d messages"], "envoyé"),
    ],
)
def test_spans_and_names_are_copied_once(text, spans, word):
    translation = french(text)
    assert [translation.count(span) for span in spans] == [1] * len(spans)
    assert word in translation


def test_numbers_change_only_their_separators():
    assert re.search("4 400 118 euros .* 1 001 arbres", french("The town paid 4,400,118 euros for 1,001 trees."))
    assert re.search(r"1\.001 kg .* 4,400", english("Il pèse 1,001 kg et coûte 4\u202f400 euros."))


def test_a_time_stays_in_its_half_of_the_day():
    assert re.search(r"23\D+30\.$", french("The store opens at 9 a.m. and closes at 11:30 p.m."))
    assert "a.m" not in english("La réunion est à 15 h, bureau 4.")
    assert re.search(r"20:00|8 ?p\.?m|evening", english("Il arrive à 8 h du soir."))


def test_rare_punctuation_is_not_garbled():
    assert french("The cat · The dog") == "Le chat · Le chien"
    assert "l·l" in french("Read the l·l sign.")
    assert french("Take the ‹red› bus now.") == french('Take the "red" bus now.')
    assert french("The cat › The dog").count("›") == 1
    assert english("Les étudiant·e·s sont invité·es.") == english("Les étudiants sont invités.")


def test_markdown_keeps_its_front_matter_and_link_definitions():
    front, link = "---\ntitle: My page\nlayout: post\n---\n", '\n\n[the guide]: https://example.org "A guide"\n'
    assert french(f"{front}A man reads.{link}") == f"{front}Un homme lit.{link}"


def test_capitals():
    assert french("WHERE IS THE RED BICYCLE?") == french("Where is the red bicycle?").upper()
    assert re.search("PAS .*bouton ROUGE", french("Do NOT touch the RED button."))
    assert "l'ONU" in french("They met at the UN in Geneva.")


@pytest.mark.parametrize("joint", [", ", " and "])
def test_a_very_long_sentence_is_all_there(joint):
    translation = french(f"the cat sleeps in the garden{joint}" * 40 + "and bus 731 leaves.")
    assert translation.count("jardin") == 40
    assert "731" in translation[-25:]


@pytest.mark.parametrize(
    ("text", "word", "count"),
    [("No, no, no!", "non", 3), ("Very very very very good.", "très", 4), ("ha " * 6, "ha", 6)],
)
def test_repetition_is_neither_lost_nor_invented(text, word, count):
    assert french(text).lower().count(word) == count


def test_a_lone_word_is_translated_and_a_lone_name_is_not():
    assert [french(word) for word in ("Cat", "Dog", "Kowalski", "Paris")] == ["Chat", "Chien", "Kowalski", "Paris"]


def test_a_name_with_french_accents_is_copied_and_a_place_is_translated():
    assert re.search("Loïc Lefèvre .*Geneva", english("Nous voyons Loïc Lefèvre à Genève."))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Hélène Lefèvre a téléphoné.", ["Hélène Lefèvre"]),
        ("M. Dupont habite à Besançon avec Éloïse Lefèvre.", ["Besançon", "Éloïse Lefèvre"]),
        ("Il va à Périgueux puis à Angoulême.", ["Périgueux", "Angoulême"]),
    ],
)
def test_no_name_is_misspelt(text, names):
    translation = english(text)
    assert [name for name in names if name not in translation] == []


def test_apostrophes():
    assert french("He doesn’t like the water.") == french("He doesn't like the water.") == "Il n'aime pas l'eau."


def test_a_glossary_is_enforced():
    glossary = Glossary({"bicycle": "bécane", "dashboard": "écran de bord"})
    assert "bécane" in french("Where is the red bicycle?", glossary=glossary)
    assert "l'écran de bord" in french("I like the dashboard of the car.", glossary=glossary)


def test_inline_tags_land_on_the_matching_words():
    html = '<p>She has <b><i>bought</i></b> a <a href="/x?a=1&amp;b=2">green hat</a> &lt;today&gt;.</p>'
    expected = r"""<p>Elle (a )?<b><i>(a )?acheté</i></b> .*<a href="/x\?a=1&amp;b=2">chapeau vert</a>.*</p>"""
    assert re.fullmatch(expected, french(html, format="html"))
    assert "&lt;aujourd'hui&gt;" in french(html, format="html")
    assert french("The <b>black</b> <u>cat</u> eats.", format="html") == "Le <u>chat</u> <b>noir</b> mange."
    assert english("Le chat **noir** dort.") == "The **black** cat sleeps."


def test_names_do_not_decide_the_language():
    assert french("Zoë Ibáñez lives in Łódź.", source=None) == "Zoë Ibáñez vit à Łódź."
    assert "lives" in french("Kathy Wright habite à Newcastle.", source=None, target="en")


def test_each_language_is_detected():
    for text in ("The house is red.", "La maison est rouge."):
        assert french(text, source=None) == "La maison est rouge."


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("Read the [installation guide](x) first.", "le [guide d'installation](x)"),
        ("I bought a [car](x).", "une [voiture](x)"),
        ("He works at the [university](x).", "l'[université](x)"),
        ("Read [the report](x) now.", "[le rapport](x)"),
    ],
)
def test_a_link_holds_an_article_only_if_it_did(text, link):
    assert link in french(text)


@pytest.mark.parametrize("length", ["5'11\"", "5′11″", "6' 2\"", '12"'])
def test_feet_and_inches(length):
    translation = french(f"The door is {length} tall.")
    assert length in translation
    assert not re.search(r"\bans\b|»", translation)
