"""Prose is often wrapped in the middle of its sentences. They are translated whole, and then wrapped as they were."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from models.translator import Span
from service.text.languages import Language
from service.text.spans import blank, find_kept

_LINE = re.compile(r"(?P<indent>[ \t>]*)(?P<content>[^\r\n]*)(?:\r\n?|\n|\Z)")
_FINISHED = re.compile(r"""[.!?…:]["'”»)\]*_]{0,3}\s*$""")
_FORCED_BREAK = re.compile(r"(?:  |\\|<br ?/?>)$")  # Markdown's
_NOT_PROSE = re.compile(r"^#|\t|\S {3}|\|")  # a heading or a table's row
_GOES_ON = re.compile(r"""["'“«(\[*_`]{0,2}(?!\w{1,3}[.)] |[\w.-]+(?::| ?=))\w""")  # no list's item, and no setting
_WIDTHS = range(30, 121)  # at which people wrap text
_FULL = 0.8  # of the width
# Not where French has a no-break space, nor before what Markdown would read as the start of a block.
_BREAKABLE = re.compile(r"(?<![«\d -]) (?![ ?!:;»%#>]|[-+*=|]+(?!\S)|\d{1,9}[.)](?!\S))")


class Line(NamedTuple):
    start: int
    indent: str
    content: str

    @property
    def content_start(self) -> int:
        return self.start + len(self.indent)

    @property
    def end(self) -> int:
        return self.content_start + len(self.content)

    @property
    def width(self) -> int:
        return self.end - self.start

    @property
    def is_finished(self) -> bool:
        ending = self.content[-9:]
        return bool(_FINISHED.search(ending) or _FORCED_BREAK.search(ending))


def split_lines(text: str) -> list[Line]:
    return [Line(line.start(), line["indent"], line["content"]) for line in _LINE.finditer(text)]


def find_gaps(neighbours: Iterable[tuple[Line, Line]]) -> list[Span]:
    """The white space between each line and the next, unless a sentence may end there."""
    return [
        (line.content_start + len(line.content.rstrip()), following.content_start)
        for line, following in neighbours
        if not line.is_finished
    ]


def guess_gaps(text: str) -> list[Span]:
    """Those after the lines that end because the next word would not fit, in paragraphs that read as prose."""
    if "\n" not in text and "\r" not in text:
        return []
    paragraphs = (list(lines) for has_text, lines in groupby(split_lines(text), _has_text) if has_text)
    return find_gaps(neighbours for paragraph in paragraphs for neighbours in _wrapped_lines(paragraph))


def breakable_spaces(text: str, language: Language) -> list[int]:
    return [space.start() for space in _BREAKABLE.finditer(blank(text, find_kept(text, language)))]


def take_nearest(spaces: list[int], place: float) -> int:
    """Remove from the sorted spaces the one that is nearest to the place."""
    after = bisect_left(spaces, place)
    candidates = range(max(after - 1, 0), min(after + 1, len(spaces)))
    return spaces.pop(min(candidates, key=lambda index: abs(spaces[index] - place)))


def _has_text(line: Line) -> bool:
    return bool(line.content.strip())


def _wrapped_lines(paragraph: Sequence[Line]) -> Iterator[tuple[Line, Line]]:
    width = max(line.width for line in paragraph)
    if width not in _WIDTHS or paragraph[0].content[0].islower() or not paragraph[-1].is_finished:
        return
    full = [(line, following) for line, following in pairwise(paragraph) if _runs_on(line, following, width)]
    if any(_parts_a_phrase(line, following) for line, following in full):
        yield from full


def _parts_a_phrase(line: Line, following: Line) -> bool:
    """A break after a comma proves nothing: verse and lists have those."""
    return line.content.rstrip()[-1].isalnum() and following.content[0].islower() and not line.is_finished


def _runs_on(line: Line, following: Line, width: int) -> bool:
    if not _GOES_ON.match(following.content) or _NOT_PROSE.search(line.content) or _NOT_PROSE.search(following.content):
        return False
    next_word = following.content.partition(" ")[0]
    return line.width + len(next_word) > _FULL * width
