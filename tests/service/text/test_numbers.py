import pytest

from models.translator import Direction
from service.text.languages import Languages
from service.text.sentences.numbers import changes_magnitude
from tests.service.text.support import scripted


@pytest.mark.parametrize(
    ("source", "output", "pair", "is_changed"),
    [
        ("It costs $4.", "Il coûte 4 milliards de dollars.", "en-fr", True),
        ("It costs $⟦0⟧.", "Il coûte ⟦0⟧ millions de dollars.", "en-fr", True),
        ("It lost 4 million.", "Perdió 4.", "en-es", True),
        ("It lost 4 million.", "Perdió 4 millones.", "en-es", False),
        ("It lost $4bn.", "Elle a perdu 4 milliards de dollars.", "en-fr", False),
        ("It lost 4 million.", "Sie verlor 4 Mio.", "en-de", False),
        ("It lost four million.", "Elle a perdu 4 millions.", "en-fr", False),
        ("It is 4 mm thick.", "Il fait 4 millimètres.", "en-fr", False),
        ("It lost 4 million.", "Она потеряла 4 миллиона.", "en-ru", False),
    ],
)
def test_millions_are_neither_invented_nor_dropped(source, output, pair, is_changed):
    assert changes_magnitude(source, output, Languages.of(Direction(*pair.split("-")))) == is_changed


def test_another_hypothesis_is_taken_or_else_the_caller_is_told():
    wrong, right = "Le billet coûte 4 millions de dollars.", "Le billet coûte 4 dollars."
    assert scripted("The ticket costs $4.", lambda _: [wrong, right]).text == right
    assert [notice.code for notice in scripted("The ticket costs $4.", lambda _: [wrong]).warnings] == ["magnitude"]
