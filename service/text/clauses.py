"""Cuts a sentence that is too long for a model at its clauses. These functions read outlines, and give spans."""

import re
from collections.abc import Sequence
from itertools import pairwise

from models.translator import Span
from service.text.languages import Language
from service.text.spans import FILLER

MAX_SENTENCE_BYTES = 450  # about 100 pieces, past which a model starts to skip
_CLAUSE_GROUP_BYTES = 250
_CLAUSE_END = re.compile(r"(?<!\s)\s?[,;:]\s+|\s[-–—]{1,2}\s|[，；、—]")
_SPACE = re.compile(r"(?<!\d)\s|\s(?!\d)")


def find_clauses(outline: str, language: Language) -> list[Span]:
    clauses = cut(outline, 0, len(outline), _CLAUSE_END)
    return clauses if len(clauses) > 1 else _cut_at_conjunctions(outline, 0, len(outline), language)


def shorten(outline: str, start: int, end: int, language: Language) -> list[Span]:
    """A sentence of a length that models translate well, or else its clauses in groups of such a length."""
    if end - start <= MAX_SENTENCE_BYTES // 4 or _size(outline[start:end]) <= MAX_SENTENCE_BYTES:
        return [(start, end)]
    parts = []
    for clause in cut(outline, start, end, _CLAUSE_END):
        if _size(outline[slice(*clause)]) <= _CLAUSE_GROUP_BYTES:
            parts.append(clause)
            continue
        for phrase in _cut_at_conjunctions(outline, *clause, language):
            words = [run for word in cut(outline, *phrase, _SPACE) for run in _cut_anywhere(outline, *word)]
            parts += _group(outline, words, MAX_SENTENCE_BYTES // 2)
    return _group(outline, parts, _CLAUSE_GROUP_BYTES, keep_repeats_apart=True)


def _group(outline: str, spans: Sequence[Span], most_bytes: int, keep_repeats_apart: bool = False) -> list[Span]:
    """Join neighbours up to a size. A model cannot count, so it is not given the same clause twice at once."""
    groups: list[Span] = []
    size, seen = most_bytes, set[str]()
    for start, end in spans:
        text = outline[start:end].lower()
        added = _size(outline[groups[-1][1] if groups else start : end])
        if size + added > most_bytes or not groups or (keep_repeats_apart and text in seen):
            groups.append((start, end))
            size, seen = _size(text), {text}
        else:
            groups[-1] = groups[-1][0], end
            size += added
            seen.add(text)
    return groups


def cut(outline: str, start: int, end: int, gap: re.Pattern[str]) -> list[Span]:
    """What lies between the gaps; or all of the range, if it is nothing but gaps."""
    edges = [start, *(edge for match in gap.finditer(outline, start, end) for edge in match.span()), end]
    parts = [(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True) if first < last]
    return parts or [(start, end)]


def _cut_at_conjunctions(outline: str, start: int, end: int, language: Language) -> list[Span]:
    if not language.conjunctions:
        return [(start, end)]
    return cut(outline, start, end, re.compile(rf" (?=(?i:{'|'.join(sorted(language.conjunctions))}) )"))


def _cut_anywhere(outline: str, start: int, end: int) -> list[Span]:
    """For scripts without spaces. No cut falls inside a kept span."""
    step = MAX_SENTENCE_BYTES // 8
    cuts = [place for place in range(start + step, end, step) if outline[place - 1 : place + 1] != FILLER * 2]
    return list(pairwise([start, *cuts, end]))


def _size(outline: str) -> int:
    return len(outline.replace(FILLER, "").encode())
