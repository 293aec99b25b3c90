"""A text with its markup set aside, so that a model reads whole sentences and the markup can be put back."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple


@dataclass(slots=True)
class Mark:
    """Markup around a range of the text. An empty range holds what stands alone, such as a comment."""

    start: int
    end: int
    opening: str
    closing: str = ""
    children: list["Mark"] = field(default_factory=list)

    def moved(self, distance: int) -> "Mark":
        children = [child.moved(distance) for child in self.children]
        return Mark(self.start + distance, self.end + distance, self.opening, self.closing, children)


class Wrap(NamedTuple):
    """A space of the text that is written as a line break, with the next line's indent."""

    offset: int
    gap: str


@dataclass(slots=True)
class Marked:
    text: str
    marks: Sequence[Mark] = ()  # in order, and not overlapping
    spelling: Mapping[int, str] | None = None  # how characters are written in this format, for `str.translate`
    wraps: Sequence[Wrap] = ()  # in order

    @property
    def is_plain(self) -> bool:
        return not (self.marks or self.spelling or self.wraps)

    def render(self) -> str:
        if self.is_plain:
            return self.text
        parts: list[str] = []
        position = 0
        for offset, markup in _edges(self.marks):
            parts += self._written(position, offset), markup
            position = offset
        return "".join(parts) + self._written(position, len(self.text))

    def rendered_offsets(self) -> Callable[[int, int], tuple[int, int]]:
        """Where a range of the text lies in what `render` gives, if there is no `spelling`."""
        beyond_spaces = [(offset + 1, gap[1:]) for offset, gap in self.wraps]
        edges = sorted([*_edges(self.marks), *beyond_spaces], key=itemgetter(0))
        offsets = [offset for offset, _ in edges]
        added = list(accumulate((len(markup) for _, markup in edges), initial=0))

        def move(start: int, end: int) -> tuple[int, int]:
            first = start + added[bisect_right(offsets, start)]
            return first, max(first, end + added[bisect_left(offsets, end)])

        return move

    def cut(self, offsets: Sequence[int], size: int) -> list["Marked"]:
        """Passages of about `size` characters, cut at some of `offsets`, and never inside a mark."""
        cuts, firsts, index = [0], [0], 0
        for offset in offsets:
            while index < len(self.marks) and self.marks[index].end <= offset:
                index += 1
            is_inside = index < len(self.marks) and self.marks[index].start < offset
            if offset - cuts[-1] >= size and not is_inside:
                cuts.append(offset)
                firsts.append(index)
        ranges = zip(pairwise([*cuts, len(self.text)]), pairwise([*firsts, len(self.marks)]), strict=True)
        return [
            Marked(
                self.text[start:end],
                [mark.moved(-start) for mark in self.marks[first:last]],
                self.spelling,
                [Wrap(offset - start, gap) for offset, gap in self._wraps_between(start, end)],
            )
            for (start, end), (first, last) in ranges
        ]

    def _written(self, start: int, end: int) -> str:
        if self.spelling:
            return self.text[start:end].translate(self.spelling)
        parts: list[str] = []
        for offset, gap in self._wraps_between(start, end):
            parts += self.text[start:offset], gap
            start = offset + 1
        return "".join(parts) + self.text[start:end]

    def _wraps_between(self, start: int, end: int) -> Sequence[Wrap]:
        first, last = (bisect_left(self.wraps, edge, key=itemgetter(0)) for edge in (start, end))
        return self.wraps[first:last]


def walk(marks: Sequence[Mark]) -> Iterator[Mark]:
    """All marks, the nested ones too, in no order."""
    waiting = list(marks)
    while waiting:
        mark = waiting.pop()
        waiting += mark.children
        yield mark


def _edges(marks: Sequence[Mark]) -> Iterator[tuple[int, str]]:
    """Each opening and closing, in order, with its offset."""
    waiting: list[Mark | tuple[int, str]] = list(reversed(marks))
    while waiting:
        entry = waiting.pop()
        if isinstance(entry, Mark):
            yield entry.start, entry.opening
            waiting += (entry.end, entry.closing), *reversed(entry.children)
        else:
            yield entry
