"""Sentences that run over several lines are translated whole, and wrapped into as many lines again."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from service.text.languages import language
from service.text.spans import blank, find_kept

# Not where French has a no-break space, nor before what Markdown would read as the start of a block.
_BREAKABLE = re.compile(r"(?<![«\d-]) (?![?!:;»%#>]|[-+*=|]+(?!\S)|\d{1,9}[.)](?!\S))")


def wrap(text: str, gaps: Sequence[str], target: str) -> str:
    """Lines of about equal length, with these gaps between them. A text of too few words takes fewer."""
    outline = blank(text, find_kept(text, language(target))) if gaps else ""
    spaces = [space.start() for space in _BREAKABLE.finditer(outline)]
    cuts = []
    for number in range(1, len(gaps) + 1):
        place = len(text) * number / (len(gaps) + 1)
        after = bisect_left(spaces, place)
        cuts += sorted(spaces[max(after - 1, 0) : after + 1], key=lambda space: abs(space - place))[:1]
    first, *rest = (text[start + 1 : end] for start, end in pairwise([-1, *sorted(set(cuts)), len(text)]))
    return first + "".join(gap + line for gap, line in zip(gaps, rest, strict=False))
