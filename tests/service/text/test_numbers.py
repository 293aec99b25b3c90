import re

import pytest

from models.translator import Direction
from service.text.languages import Languages
from service.text.sentences.numbers import changes_magnitude
from tests.service.text.support import rot13, scripted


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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("| Cat | 1,500 | $1,299.99 | 2.5% |", "| Png | 1 500 | $1 299,99 | 2,5% |"),
        ("Cat\t1.500\r\n12,000\r\n", "Png\t1,500\r\n12 000\r\n"),
        ("| Cat | 3.10 | 1.2.3 | 1,2,3 | 14:05 | 555 1234 |", "| Png | 3.10 | 1.2.3 | 1,2,3 | 14:05 | 555 1234 |"),
        ("1,500\n", "1,500\n"),
    ],
)
def test_a_number_alone_in_its_cell_changes_its_separators(text, expected):
    assert scripted(text).text == expected


def test_cells_of_html_and_of_french():
    assert scripted("<td>Cat<td><b>1,500</b>", format="html").text == "<td>Png<td><b>1 500</b>"
    assert scripted("| 1\u202f500 | 1,500 |", source="fr", target="en").text == "| 1,500 | 1.500 |"


@pytest.mark.parametrize(
    ("text", "amount"), [("It is $40 now", "40 $"), ("It is 7% now", "7 %"), ("It is {price} € now", "{price} €")]
)
def test_a_sign_that_a_model_drops_comes_back(text, amount):
    assert scripted(text, lambda shown: rot13(re.sub(" ?[$%€]", "", shown))).text == f"Vg vf {amount} abj"
