"""Moves offsets from a sentence as a model saw or wrote it to the same sentence as the caller has it."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from models.translator import Span
from service.text.typography import normalise

_TOKEN = re.compile(r"⟦\d⟧|[\w\u0300-\u036f\xad]+|\S")


def span_mover(before: str, after: str) -> Callable[[Span], Span]:
    """Words that differ, as a placeholder does from its span, move to all that replaced them."""
    if len(before) == len(after) and "⟦" not in before:
        return lambda span: span
    old, new = (list(_TOKEN.finditer(text)) for text in (before, after))
    old_words, new_words = ([normalise(token[0]).lower() for token in tokens] for tokens in (old, new))
    places: list[Span] = []  # of each old token
    for change, first, last, new_first, new_last in SequenceMatcher(None, old_words, new_words, False).get_opcodes():
        if change == "equal":
            places += [token.span() for token in new[new_first:new_last]]
        else:
            start = new[new_first].start() if new_first < len(new) else len(after)
            places += [(start, new[new_last - 1].end() if new_last > new_first else start)] * (last - first)

    def move(span: Span) -> Span:
        found = [
            place for token, place in zip(old, places, strict=True) if token.start() < span[1] and span[0] < token.end()
        ]
        return (found[0][0], found[-1][1]) if found else (0, 0)

    return move
