"""Numbers that have a cell or a line to themselves. Left as it is, an English 1,500 is a French one and a half."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from service.text.languages import Languages
from service.text.layout import Sentence
from service.text.sentences.numerals import read_numbers, write_number
from service.text.spans import Kept

_CELL = re.compile(
    r"(?:^|(?<=[|\t\r])|(?<=\S {3})) *+(?P<unit>[$€£])?(?P<number>[-−]?\d++(?:[., \xa0\u202f]\d++)++)"
    r"(?P<sign>\s?[$€£%])?(?= *+(?:[|\t\r]|$)| {3})",
    re.MULTILINE,
)
_MAY_BE_LABEL = re.compile(r"\d+\.\d{1,2}")  # of a version or a section; nobody misreads it


def with_number_cells(text: str, sentences: list[Sentence], languages: Languages) -> list[Sentence]:
    """Each such number becomes a sentence of one kept span. A text that is only a number stays as it was sent."""
    if text.isprintable() and "|" not in text:
        return sentences
    starts = [sentence.start for sentence in sentences]
    cells, whole = [], text.strip()
    for cell in _CELL.finditer(text):
        start, digits = cell.start("number"), cell["number"]
        if cell[0].strip() == whole or _is_in_sentence(start, sentences, starts):
            continue
        if _MAY_BE_LABEL.fullmatch(digits) and not (cell["unit"] or cell["sign"]):
            continue
        number, *others = read_numbers(digits, languages.source)
        if not others and (written := write_number(number, languages)) != digits:
            cells.append(Sentence(start, digits, [Kept(0, len(digits), written)]))
    return sorted([*sentences, *cells], key=lambda sentence: sentence.start) if cells else sentences


def _is_in_sentence(offset: int, sentences: Sequence[Sentence], starts: Sequence[int]) -> bool:
    index = bisect_right(starts, offset) - 1
    return index >= 0 and offset < sentences[index].end
