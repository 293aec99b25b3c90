"""Which source words a hypothesis has translated, and what the others will probably cost.

Coverage is two numbers: `gap`, the first word not yet translated, and `ahead`, a bit for each word from there on.
The distortion limit keeps those bits few however long the sentence is, which makes decoding linear in its length.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles
from models.compiling import leaf, subroutine
from models.phrase.options import Options


class Future(NamedTuple):
    """The best estimate for translating a stretch of words, whatever surrounds it (Koehn, 2010, section 6.3)."""

    holes: Doubles  # [start, length], for the short stretches that a jump can leave behind
    tails: Doubles  # [start], to the end of the sentence


@leaf
def span_bits(gap: int, start: int, end: int) -> int:
    return ((1 << (end - start)) - 1) << (start - gap)


@leaf
def cover(gap: int, ahead: int, start: int, end: int) -> tuple[int, int]:
    ahead |= span_bits(gap, start, end)
    while ahead & 1:
        gap, ahead = gap + 1, ahead >> 1
    return gap, ahead


@leaf
def future_score(future: Future, gap: int, ahead: int) -> float:
    total, start, length = 0.0, gap, 0
    while ahead:
        if ahead & 1:
            total += future.holes[start, length]
            start, length = start + length + 1, 0
        else:
            length += 1
        ahead >>= 1
    tail: float = future.tails[start]
    return total + tail


@subroutine
def estimate_future(options: Options, distortion_limit: int) -> Future:
    size = len(options.ranges)
    future = Future(np.zeros((size + 1, distortion_limit + 1), np.float64), np.zeros(size + 1, np.float64))
    for start in range(size - 1, -1, -1):
        future.tails[start] = -np.inf
        for hole in range(1, distortion_limit + 1):
            future.holes[start, hole] = -np.inf
        for length in range(1, options.ranges.shape[1] + 1):
            best = options.ranges[start, length - 1, 0]
            if best < options.ranges[start, length - 1, 1]:
                _try_first_phrase(future, start, length, options.records[best].estimate)
    return future


@leaf
def _try_first_phrase(future: Future, start: int, length: int, estimate: float) -> None:
    future.tails[start] = max(future.tails[start], estimate + future.tails[start + length])
    for hole in range(length, future.holes.shape[1]):
        rest = future.holes[start + length, hole - length]
        future.holes[start, hole] = max(future.holes[start, hole], estimate + rest)
