"""Moves markup from the words of a text to the words that translate them.

Two clues tell which those are: the model's alignment, and the marked words' translation on their own.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Literal

from models.translator import Span
from service.text.languages import Language
from service.text.layout import Sentence
from service.text.lexicons import fold
from service.text.markup.marked import Mark, Marked, Wrap, walk
from service.text.markup.wrapping import breakable_spaces, take_nearest
from service.text.results import Alternative, Piece
from service.text.spans import FILLER, blank, find_kept

_WORD = re.compile(
    rf"{FILLER}+|(?i:[cdjlmnst]|qu|jusqu|lorsqu)'(?=\w)|\d+(?:[ .,:]\d{{2,3}}(?!\d)|[.,]\d+)*(?!\w)"
    r"|[\u3040-\u9fff]|[\w\u0300-\u036f]+(?:['-]\w+)*|\S"
)
_LINE_END = re.compile("[\r\n]")
_STEM = 5  # letters that two forms of a word have in common
_ALIGNED_SHARE = 0.45  # of a word's attention that must fall on the marked words


def find_marked_phrases(marked: Marked, sentences: Sequence[Sentence]) -> list[list[Span]]:
    """For each sentence, the parts of it that marks hold, unless they hold all of it."""
    starts = [sentence.start for sentence in sentences]
    phrases: list[list[Span]] = [[] for _ in sentences]
    for mark in walk(marked.marks):
        for index in {bisect_right(starts, edge) - 1 for edge in (mark.start, mark.end)} - {-1}:
            sentence = sentences[index]
            start, end = _strip(sentence.text, mark.start - sentence.start, mark.end - sentence.start)
            if 0 < end - start < len(sentence.text):
                phrases[index].append((start, end))
    return phrases


@dataclass
class _Word:
    start: int
    end: int
    stem: str
    attention: list[float] = field(default_factory=list)  # to each source word of its sentence


class Projection:
    """`glosses` holds the translations of the marked phrases."""

    def __init__(self, source: Marked, translation: Alternative, glosses: Mapping[str, str], target: Language) -> None:
        self.source = source
        self.text = translation.text
        self.pieces = translation.pieces
        self.starts = [piece.source[0] for piece in self.pieces]
        self.glosses = glosses
        self.target = target
        self.words: dict[int, list[_Word]] = {}
        self.emptied: list[Mark] = []  # those for which no word was left

    def marked(self) -> Marked:
        marks = self._place(self.source.marks, 0, len(self.text))
        return Marked(self.text, marks, self.source.spelling, list(self._place_wraps()))

    def _place_wraps(self) -> Iterator[Wrap]:
        line_ends = [end.start() for end in _LINE_END.finditer(self.source.text)] if self.source.wraps else []
        edges = [0, *line_ends, len(self.source.text)]
        for line, wraps in groupby(self.source.wraps, lambda wrap: bisect_left(line_ends, wrap.offset)):
            first, last = (bisect_left(self.starts, edge) for edge in edges[line : line + 2])
            yield from self._wrap_paragraph(list(wraps), self.pieces[first:last])

    def _wrap_paragraph(self, wraps: Sequence[Wrap], sentences: Sequence[Piece]) -> Iterator[Wrap]:
        """Each break goes as far into its sentence as it was or, if that has too few words, into a neighbour."""
        start, end = (sentences[0].target[0], sentences[-1].target[1]) if sentences else (0, 0)
        indices = [self._sentence_around(wrap.offset) for wrap in wraps]
        places = {self._outside(wrap.offset) for wrap, index in zip(wraps, indices, strict=True) if index is None}
        spaces = sorted({start + space for space in breakable_spaces(self.text[start:end], self.target)} - places)
        for wrap, index in zip(wraps, indices, strict=True):
            if index is not None and spaces:
                places.add(take_nearest(spaces, self._as_far(index, wrap.offset)))
        return (Wrap(place, wrap.gap) for place, wrap in zip(sorted(places), wraps, strict=False))

    def _as_far(self, index: int, offset: int) -> float:
        """The place that is as far into a sentence's translation as the offset is into the sentence."""
        (start, end), (first, last) = self.pieces[index][:2]
        return first + (offset - start) / (end - start) * (last - first)

    def _place(self, marks: Sequence[Mark], low: int, high: int) -> list[Mark]:
        """Siblings, between the offsets that their parent was given. The shortest choose their words first."""
        taken: dict[int, list[Span]] = {}  # by sentence
        places: dict[int, Span] = {}
        for number, mark in sorted(enumerate(marks), key=lambda entry: self._turn(entry[1])):
            places[number] = self._choose(mark, taken, low, high)
        placed, position = [], low
        for number in sorted(places, key=lambda number: (*places[number], number)):
            mark, (start, end) = marks[number], places[number]
            start = min(max(start, position), high)
            position = min(max(end, start), high)
            if start == position and self.source.text[mark.start : mark.end].strip():
                self.emptied.append(mark)
            children = self._place(mark.children, start, position) if mark.children else []
            placed.append(Mark(start, position, mark.opening, mark.closing, children))
        return placed

    def _turn(self, mark: Mark) -> tuple[bool, int]:
        return mark.start == mark.end, mark.end - mark.start

    def _choose(self, mark: Mark, taken: dict[int, list[Span]], low: int, high: int) -> Span:
        start, end = self._trim(mark)
        first, last = self._sentence_around(start), self._sentence_around(end)
        if start == end:
            point = self._outside(start) if first is None else self._point(first, start, taken.get(first, []))
            return point, point
        index = first if first is not None else last
        if index is not None and self.pieces[index].source[0] <= start and end <= self.pieces[index].source[1]:
            return self._window(index, (start, end), "within", taken.setdefault(index, []), (low, high))
        if first is None:
            opening = self._outside(start)
        else:
            opening, _ = self._window(first, (start, end), "to its end", taken.setdefault(first, []), (low, high))
        if last is None:
            closing = self._outside(end)
        else:
            _, closing = self._window(last, (start, end), "from its start", taken.setdefault(last, []), (low, high))
        return opening, closing

    def _trim(self, mark: Mark) -> Span:
        start, end = mark.start, mark.end
        while start < end and self.source.text[start].isspace() and self._sentence_around(start) is not None:
            start += 1
        while start < end and self.source.text[end - 1].isspace() and self._sentence_around(end) is not None:
            end -= 1
        return start, end

    def _sentence_around(self, offset: int) -> int | None:
        """The sentence that the offset lies strictly inside."""
        index = bisect_left(self.starts, offset) - 1
        return index if index >= 0 and offset < self.pieces[index].source[1] else None

    def _outside(self, offset: int) -> int:
        """What lies between sentences is copied, so offsets there move exactly."""
        index = bisect_left(self.starts, offset) - 1
        return offset if index < 0 else self.pieces[index].target[1] + offset - self.pieces[index].source[1]

    def _point(self, index: int, offset: int, taken: list[Span]) -> int:
        wanted = self._as_far(index, offset)
        free = [word.start for word in self._words(index) if not any(a < word.start < b for a, b in taken)]
        return min(free, key=lambda place: abs(place - wanted), default=self.pieces[index].target[0])

    def _window(
        self,
        index: int,
        span: Span,
        reach: Literal["within", "to its end", "from its start"],
        taken: list[Span],
        bounds: Span,
    ) -> Span:
        """The run of free words, in a sentence's translation, that has most to do with the span."""
        words = self._words(index)
        is_free = [bounds[0] <= word.start and word.end <= bounds[1] for word in words]
        starts = [word.start for word in words]
        for start, end in taken:
            first, last = bisect_left(starts, start), bisect_left(starts, end)
            is_free[first:last] = [False] * (last - first)
        totals = list(accumulate(self._gains(self.pieces[index], words, span), initial=0.0))
        windows = []  # the best that ends at each word
        for first, run_end in _runs(is_free):
            for last in range(first + 1, run_end + 1):
                if reach != "from its start" and totals[last - 1] < totals[first]:
                    first = last - 1
                if (reach != "to its end" or last == len(words)) and (reach != "from its start" or first == 0):
                    windows.append((first, last))
        if not windows:
            start, end = self.pieces[index].target
            return (start, start) if reach == "from its start" else (end, end)
        first, last = max(windows, key=lambda window: totals[window[1]] - totals[window[0]])
        taken.append((words[first].start, words[last - 1].end))
        return taken[-1]

    def _gains(self, piece: Piece, words: Sequence[_Word], span: Span) -> list[float]:
        """For each word, how far the evidence is for or against its being marked."""
        origin = piece.source[0]
        sentence = self.source.text[slice(*piece.source)]
        start, end = _strip(sentence, span[0] - origin, span[1] - origin)
        phrase = sentence[start:end]
        stems = {word.stem for text in (phrase, self.glosses.get(phrase, "")) for word in self._split(text, 0)}
        source_words = piece.alignment.source_words if piece.alignment else []
        columns = [column for column, (first, last) in enumerate(source_words) if first < end and start < last]
        has_match = any(word.stem in stems and len(word.stem) > 3 for word in words)
        gains = []
        for word in words:
            if word.attention:
                share = sum(word.attention[column] for column in columns)
            else:  # without an alignment, expect the same place in the sentence
                middle = ((word.start + word.end) / 2 - piece.target[0]) / (piece.target[1] - piece.target[0])
                share = 0.5 - max(0.0, start / len(sentence) - middle, middle - end / len(sentence)) * 2
            if word.stem in stems:
                share += 0.7 if len(word.stem) > 3 or not word.stem.isalpha() else 0.3
            elif not word.stem[0].isalnum():
                share = min(share, 0.3)  # punctuation that the phrase lacks
            elif has_match and len(word.stem) <= 3:
                share -= 0.4  # an article looks at the words that it announces
            gains.append(share - _ALIGNED_SHARE)
        return gains

    def _words(self, index: int) -> list[_Word]:
        if index not in self.words:
            piece = self.pieces[index]
            origin = piece.target[0]
            self.words[index] = self._split(self.text[slice(*piece.target)], origin)
            rows = (
                list(zip(piece.alignment.target_words, piece.alignment.weights, strict=True)) if piece.alignment else []
            )
            for word in self.words[index]:
                own = [row for (start, end), row in rows if origin + start < word.end and word.start < origin + end]
                word.attention = [sum(column) / len(own) for column in zip(*own, strict=True)]
        return self.words[index]

    def _split(self, text: str, origin: int) -> list[_Word]:
        """No tag may land inside a kept span or a number."""
        outline = blank(text, find_kept(text, self.target))
        return [
            _Word(
                origin + word.start(),
                origin + word.end(),
                text[slice(*word.span())] if FILLER in word[0] else _stem(word[0]),
            )
            for word in _WORD.finditer(outline)
        ]


def _stem(word: str) -> str:
    if word[0].isdigit():
        return re.sub(r"\W", "", word)
    if word in '"“”„«»':
        return '"'
    bare = fold(word) or word
    return (bare.rstrip("es") if len(bare.rstrip("es")) > 3 else bare)[:_STEM]


def _runs(flags: Sequence[bool]) -> Iterator[Span]:
    return (run.span() for run in re.finditer(b"\1+", bytes(flags)))


def _strip(text: str, start: int, end: int) -> Span:
    """The part of a range that lies in the text, without white space at its ends."""
    start = max(start, 0)
    inside = text[start : max(end, 0)]
    start += len(inside) - len(inside.lstrip())
    return start, start + len(inside.strip())
