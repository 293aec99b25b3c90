"""Puts back what a vocabulary cannot spell.

T5 reads `Łódź` as `�ód�`, and `m²` as `m2`. It copies both faithfully, so the originals can be written over the
copies. It also writes `c�ur` for `cœur`, having never seen the letter: there the target language's spelling decides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from os.path import commonprefix

import regex

from models.imported.pieces import HOLE, spans_of
from models.translator import Span

# Unicode normalisation turns these into plain digits and letters, which mean something else: 10² is not 102.
FLATTENED = regex.compile(r"[[\p{dt=sup}\p{dt=sub}\p{dt=fra}\p{dt=enc}\p{dt=sqr}]--\p{L}]", regex.V1)
_CONTEXT = 12  # characters on each side

_WORD_START = r"(?<![\w�])"
# The letters of T5's three target languages that it lacks, by their surroundings. The first match holds.
_LETTERS = {
    language: [(letter, regex.compile(pattern)) for letter, pattern in rules]
    for language, rules in {
        "de": [
            ("Ö", _WORD_START + r"�(?=st[elr]r?[ri]|stro|ff|k[ou]|l(?!t)|rt|d|se|PNV|FF|STER)"),
            ("Ä", _WORD_START + r"�(?=\p{L})"),
        ],
        "fr": [
            ("À", r"(?<=(?:^|[.!?:«“\"(–—-])\s*)�(?= )"),
            ("Ç", _WORD_START + r"�(?=[aà]\b|['’])"),
            ("Ê", _WORD_START + r"�(?=t[re])"),
            ("Â", _WORD_START + r"�(?=[gm][eé])"),
            ("Œ", r"(?<=^|[.!?] )�(?=u|il)|�(?=dipe)"),
            ("œ", r"(?<![aeiou])�(?=u|il|d[èi]|s[ot]|n?olog|tus|tal|cum)"),
            ("ë", r"(?<=[ao])�(?=l(?:le)?s?\b)|(?<=gu|[Cc]ano)�(?=s?(?!\w))"),
            ("ï", r"(?<=[aeou])�(?!\p{Lu})"),
        ],
        "ro": [
            ("Ă", _WORD_START + r"�(?=st[ai]|l[ae]\b)"),
            ("Ț", _WORD_START + r"�(?=[aă]r(?!p)|in[etuî]|el|ig|es[aău])"),
            ("Ș", _WORD_START + r"�(?=\p{Ll})"),
        ],
    }.items()
}


@dataclass(frozen=True, slots=True)
class Unspelled:
    """Pieces of a source that the model does not see as they were written."""

    seen: list[str]
    written: list[str]  # piece by piece
    before: str  # as seen, and reversed, so that both contexts read outwards
    after: str
    word: str  # as written

    @property
    def is_symbol(self) -> bool:
        return self.seen == [HOLE] and not any(map(str.isalnum, self.written[0]))

    @property
    def must_be_carried(self) -> bool:
        """A common word that is still legible, such as `na�ve`, is simply translated."""
        legible = self.before[:1].isalpha() or self.after[:1].isalpha()
        return not (legible and self.word.isalpha() and self.word.islower())


def find_unspelled(text: str, seen: Sequence[str], spans: Sequence[Span]) -> list[Unspelled]:
    """`seen` and `spans` give the text of each piece of `text`, and its place there."""
    written = [text[start:end] for start, end in spans]
    altered = [part == HOLE or bool(FLATTENED.search(original)) for part, original in zip(seen, written, strict=True)]
    for index in reversed(range(len(seen) - 1)):  # ½ becomes three pieces, and only the last has a span
        altered[index] |= altered[index + 1] and not written[index].strip() and bool(seen[index].strip())
    found = []
    for is_altered, group in groupby(range(len(seen)), key=altered.__getitem__):
        if is_altered:
            indices = list(group)
            start, end = indices[0], indices[-1] + 1
            # Spaces are the translation's own affair.
            parts = [_space_before(seen[index]) + written[index].strip() for index in indices]
            word = _word_around(text, spans[start][0], spans[end - 1][1])
            found.append(Unspelled(list(seen[start:end]), parts, *_context(seen, start, end), word))
    return found


def restore(parts: Sequence[str], unspelled: Sequence[Unspelled], language: str) -> tuple[list[str], tuple[str, ...]]:
    """A translation's pieces with their holes filled, and the words of the source that it did not carry."""
    restored = list(parts)
    copies = sorted(_find_copies(parts, unspelled), reverse=True)
    carried: set[int] = set()
    taken: set[int] = set()
    for again in (False, True):  # a name may be written twice, but only once every other has its place
        for (agreeing_sides, _, _), index, start in copies:
            places = range(start, start + len(unspelled[index].seen))
            may_repeat = again and agreeing_sides and unspelled[index].seen == [HOLE]
            if taken.isdisjoint(places) and (index not in carried or may_repeat):
                restored[start : places.stop] = unspelled[index].written
                carried.add(index)
                taken.update(places)
    lost = (item.word for index, item in enumerate(unspelled) if index not in carried and item.must_be_carried)
    return _fill_letters(restored, language), tuple(dict.fromkeys(lost))


def _find_copies(parts: Sequence[str], unspelled: Sequence[Unspelled]) -> Iterator[tuple[tuple[int, ...], int, int]]:
    """Each place of `parts` that may be a copy of something unspelled: (likeness, which, where)."""
    for index, item in enumerate(unspelled):
        length = len(item.seen)
        starts = [start for start, part in enumerate(parts) if part == item.seen[0]]
        for rank, start in enumerate(start for start in starts if list(parts[start : start + length]) == item.seen):
            sides = list(zip((item.before, item.after), _context(parts, start, start + length), strict=True))
            in_a_word = any(source[:1].isalnum() for source, _ in sides)
            agreeing_sides = sum(source[:1].isalnum() and source[:1] == target[:1] for source, target in sides)
            same_shape = all(source[:1].isalnum() == target[:1].isalnum() for source, target in sides)
            if agreeing_sides or (same_shape and (item.is_symbol or not in_a_word)):
                shared = sum(len(commonprefix(side).strip()) for side in sides)  # noqa: RUF071 - these are not paths
                yield (agreeing_sides, shared, -abs(rank - index)), index, start


def _fill_letters(parts: list[str], language: str) -> list[str]:
    if HOLE not in parts:
        return parts
    text, rules = "".join(parts), _LETTERS.get(language, [])
    return [
        next((letter for letter, rule in rules if rule.match(text, start)), HOLE) if part == HOLE else part
        for part, (start, _) in zip(parts, spans_of(parts), strict=True)
    ]


def _context(parts: Sequence[str], start: int, end: int) -> tuple[str, str]:
    before = "".join(parts[max(start - _CONTEXT, 0) : start]) + _space_before(parts[start])
    return before[::-1][:_CONTEXT], "".join(parts[end : end + _CONTEXT])[:_CONTEXT]


def _space_before(part: str) -> str:
    return " " if part.startswith(" ") else ""


def _word_around(text: str, start: int, end: int) -> str:
    """A letter or a digit brings its word along; a symbol stands alone."""
    while start < end - 1 and text[start].isspace():
        start += 1
    while start > 0 and text[start].isalnum() and text[start - 1].isalnum():
        start -= 1
    while end < len(text) and text[end - 1].isalnum() and text[end].isalnum():
        end += 1
    return text[start:end]
