"""Praat's TextGrid files, long or short.

Both hold the same strings and numbers in the same order; the long form only adds words around them.
"""

import re
from collections.abc import Iterator

from models.errors import InvalidInput
from models.forest.timed_labels import Interval, choose_tier

_TOKEN = re.compile(r'"((?:[^"]++|"")*+)"|![^\n]*+|(?<![^\s=])([-+]?[\d.][\d.eE+-]*+)(?!\S)')


def parse_textgrid(text: str, name: str, tier: str | None = None) -> list[Interval]:
    """The intervals of `tier`; by default, of the phones' tier or the only one."""
    tiers = _interval_tiers(text, name)
    return tiers[choose_tier([found for found, _ in tiers], tier, name)][1]


def _interval_tiers(text: str, name: str) -> list[tuple[str, list[Interval]]]:
    tokens = _tokens(text)
    if not next(tokens, "").startswith("ooTextFile") or next(tokens, "") != "TextGrid":
        raise InvalidInput(f'{name} is not a TextGrid in text form, which begins with File type = "ooTextFile"')
    tiers = []
    try:
        _start, _end, count = _take(tokens, 3)
        for _ in range(int(count)):
            kind, tier, _start, _end, size = _take(tokens, 5)
            entries = [_take(tokens, 3 if kind == "IntervalTier" else 2) for _ in range(int(size))]
            if kind == "IntervalTier":
                tiers.append((tier, [Interval(float(start), float(end), label) for start, end, label in entries]))
    except StopIteration:
        raise InvalidInput(f"{name} is cut short: it has fewer tiers or intervals than it announces") from None
    except ValueError:
        raise InvalidInput(f"{name} is damaged: it has text where a time or a count should be") from None
    if next(tokens, None) is not None:
        raise InvalidInput(f"{name} is damaged: it has more tiers or intervals than it announces")
    return tiers


def _tokens(text: str) -> Iterator[str]:
    for match in _TOKEN.finditer(text):
        if match.lastindex:  # not a comment
            yield match[match.lastindex].replace('""', '"')


def _take(tokens: Iterator[str], count: int) -> list[str]:
    return [next(tokens) for _ in range(count)]
