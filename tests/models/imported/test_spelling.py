import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.imported.pieces import Pieces, spell
from models.imported.spelling import find_unspelled, restore
from tests.pretrained import ENGLISH, pieces_of, train_pieces


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    """Like T5's: ASCII, and a few accented letters."""
    model = train_pieces([*ENGLISH, " ".join(string.ascii_letters + string.digits + ".,'\"-?áóéäà")])
    path = tmp_path_factory.mktemp("pieces") / "source.spm"
    path.write_bytes(model)
    return Pieces(path, frozenset(pieces_of(model)))


def restored(pieces, source, translation, language="fr"):
    """What comes of a model that writes `translation` as well as its pieces allow."""
    unspelled = find_unspelled(source, spell(pieces.encode(source)), pieces.spans(source))
    parts, lost = restore(spell(pieces.encode(translation)), unspelled, language)
    return "".join(parts).strip(), lost


@pytest.mark.parametrize(
    ("source", "translation", "language"),
    [
        ("Zoë Ibáñez lives in Łódź.", "À Łódź vit Zoë Ibáñez.", "fr"),
        ("Zoë's heart", "Le cœur de Zoë", "fr"),
        ("Zoë's heart", "Zoës Herz", "de"),
        ("Šárka sings, and she dances.", "Šárka chante, et Šárka danse.", "fr"),
        ("From 東京 to Москва.", "De 東京 à Москва.", "fr"),
        ("She gave ⟦0⟧ to ⟦1⟧.", "⟦1⟧ a eu ⟦0⟧.", "fr"),
        ("Use {count} or a < b.", "Utilisez {compte} ou a < b.", "fr"),
        ("Add ½ cup, 10² g and 52 g of H₂O™.", "Ajoutez 52 g de H₂O™, ½ tasse et 10² g.", "fr"),
        ("A naïve work", "Une œuvre naïve", "fr"),
        ("Christmas", "Ça, Noël en Thaïlande, une ambiguïté aiguë? Êtes-vous là?", "fr"),
        ("Changes", "Österreich will Änderungen am Ölgesetz. Ältere Ärzte zur Öffnung.", "de"),
        ("The country", "Țara lui Ștefan", "ro"),
    ],
)
def test_holes_are_filled(pieces, source, translation, language):
    assert restored(pieces, source, translation, language) == (translation, ())


@pytest.mark.parametrize(
    ("source", "translation", "lost"),
    [
        ("Zoë pays ¥300.", "Zoe paie 300.", ("Zoë", "¥")),
        ("A work → art", "Une œuvre, art", ("→",)),
        ("42 rooms of 9 m²", "42 salles de 9 m", ("m²",)),
        ("A naïve man", "Un homme simple", ()),
    ],
)
def test_what_was_not_copied_is_reported_and_put_nowhere_else(pieces, source, translation, lost):
    assert restored(pieces, source, translation) == (translation, lost)


def test_a_hole_that_nothing_explains_stays_visible(pieces):
    assert restored(pieces, "See section 4.", "Voir § 4.") == ("Voir \ufffd 4.", ())


def test_curly_punctuation_is_straightened_for_a_vocabulary_without_it(pieces):
    assert pieces.encode("“A man’s book”") == pieces.encode('"A man\'s book"')


def test_byte_pieces_are_spelled_and_control_pieces_are_holes():
    assert spell(["▁Zo", "<0xC3>", "<0xAB>", "<extra_id_0>", "▁<", ">"]) == [" Zo", "", "ë", "\ufffd", " <", ">"]


@given(words=st.lists(st.text("ab12ëŁ東→²½™{", min_size=1, max_size=5), min_size=1, max_size=6))
def test_a_faithful_copy_comes_back_whole(pieces, words):
    text = " ".join(words)
    assert restored(pieces, text, text) == (text, ())
