"""What capitals mean: names, titles, stress and the labels of buttons."""

import pytest

from service.text.lexicons import Kind, build
from tests.service.text.support import Scripted, english, french, run, scripted


def shown(text, source="en", target="fr"):
    model = Scripted()
    run(model.pipeline(), text, source, target)
    return model.seen


@pytest.mark.parametrize("name", ["Hélène", "Lefèvre", "Pierre", "Mélanie", "Jérôme", "Olivier", "Marie", "Rose"])
def test_a_french_name_stays_alone_and_at_the_start_of_a_sentence(name):
    assert english(name) == name
    assert english(f"{name} habite à Genève.") == f"{name} lives in Geneva."


def test_a_noun_without_its_article_is_a_surname_in_a_sentence_and_a_word_alone():
    assert english("Marchand a gagné la course.").startswith("Marchand ")
    assert "Boulanger" in english("Selon Boulanger, tout va bien.")
    assert [english(word) for word in ("Marchand", "Écureuil")] == ["Merchant", "Squirrel"]


def test_an_adapted_name_is_put_back_without_a_second_search():
    model = Scripted(lambda _: "Ellen has gone.")
    assert run(model.pipeline(), "Hélène est partie.", "fr", "en").text == "Hélène has gone."
    assert len(model.seen) == 1


def test_a_decomposed_name_is_not_composed():
    assert english("He\u0301le\u0300ne habite a\u0300 Gene\u0300ve.") == "He\u0301le\u0300ne lives in Geneva."


def test_a_place_or_its_adjective_is_not_forced_back():
    assert "Nouvelle-Zélande" in french("They live in New Zealand.")
    assert "Saturne" in french("We saw the rings of Saturn.")
    written = "the Canadian ambassador"
    assert scripted("l'ambassadeur du Canada", lambda _: written, source="fr", target="en").text == written


def test_an_office_after_a_title_is_translated():
    assert "Président" in french("Thank you, Mr President.")
    assert "White" in french("Mrs White is here.")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Price: $5", "Prix"),
        ("Cats", "Chats"),
        ("Wait!", "Attend"),
        ("Cook the rice.", "Cui"),
        ("How To Cook A Good Fish", "oisson"),
    ],
)
def test_a_word_that_only_looks_like_a_name_is_translated(text, word):
    assert word in french(text)


@pytest.mark.parametrize("name", ["Bill", "Salt Lake City", "Wall Street", "Little Rock"])
def test_a_name_made_of_words_is_not_lowered(name):
    assert shown(name)[0] == name


def test_a_copied_word_stays_if_the_model_drops_it_in_lower_case():
    assert (
        scripted("Run the test", {"Run the test": "Run le test", "run the test": "le test"}.get).text == "Run le test"
    )


@pytest.mark.parametrize(
    ("text", "stressed"),
    [("It is VERY hot today.", "TRÈS"), ("You must NEVER do that.", "JAMAIS"), ("This is REALLY good.", "VRAIMENT")],
)
def test_stress_moves_to_the_translated_word(text, stressed):
    assert [word for word in french(text).split() if word.isupper()] == [stressed]


def test_acronyms_are_not_stress():
    assert shown("The NASA and UNESCO read Part XIV.")[0] == "The NASA and UNESCO read Part XIV."


def test_a_translation_begins_in_lower_case_if_its_source_does():
    assert french("the house is red") == "la maison est rouge"
    assert english("je suis ici").startswith("I")


@pytest.mark.parametrize("form", ["{}", "**{}**", "<b>{}</b>"])
def test_a_buttons_label_is_translated_as_it_is_alone(form):
    assert form.format(french("Save")) in french(f"Click {form.format('Save')} to continue.")
    assert form.format("Cancel") in english(f"Cliquez sur {form.format('Annuler')} pour revenir.")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Open the File menu and choose Print.", ["file", "print"]),
        ('Click "Sign in" or tap OK.', ["sign in", "ok"]),
        ("Click Sign in to go on.", []),
        ("Press Ctrl+C to stop.", []),
        ("They go to New York.", []),
        ("Go to Settings.", ["settings"]),
        ("We go to Church on Sunday.", []),
        ("Click Here to go on.", []),
    ],
)
def test_what_is_a_label(text, labels):
    seen = shown(text)
    assert sorted({each.lower() for each in seen[: seen.index(text)]}) == sorted(labels)


def test_a_title_has_no_label():
    assert len(shown("Select Your Country")) == 1


def test_a_made_up_word_gives_way_to_a_real_one_and_is_worth_no_warning():
    assert scripted("Save", lambda _: ["Enregager", "Enregistrer"]).text == "Enregistrer"
    alone = scripted("Save", lambda _: "Enregager")
    assert (alone.text, alone.warnings) == ("Enregager", [])


def test_a_lexicon_is_derived_from_how_words_are_used():
    pairs = [
        *((f"Pierre {name} dort à Genève.", f"Pierre {name} sleeps in Geneva.") for name in ("Roux", "Blum", "Noir")),
        *[("Pierre voit la pierre et le marchand.", "Pierre sees the stone and the merchant.")] * 3,
        *[("Souvent, la SNCF est souvent là.", "The SNCF is often there.")] * 5,
    ]
    sides = build.Side("fr"), build.Side("en")
    for pair in pairs:
        sides[0].count(*pair)
        sides[1].count(*pair[::-1])
    lists = build.derive(*sides)
    assert (lists[Kind.NAME], lists[Kind.PROPER], lists[Kind.ACRONYM]) == (["Pierre"], ["Genève"], ["SNCF"])
    assert "Marchand" in lists[Kind.EITHER]
    assert "souvent" in lists["words"]
