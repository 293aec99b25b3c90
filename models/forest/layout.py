"""Sequences laid end to end, each between margins that repeat its first and last frame.

A window is then a plain slice of one array: no window is ever copied, and none reaches into another sequence.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Indices, Longs


class Layout(NamedTuple):
    sources: Longs  # [T] the frame that each place holds
    centres: Indices  # [N] the place of each frame

    @classmethod
    def of(cls, lengths: Longs, margin: int) -> "Layout":
        lengths = lengths[lengths > 0]
        padded = lengths + 2 * margin
        frames = frame_numbers(padded) - margin
        inside = np.clip(frames, 0, np.repeat(lengths - 1, padded))
        return cls(inside + np.repeat(starts(lengths), padded), np.flatnonzero(frames == inside).astype(np.uint32))

    def spread(self, values: Floats) -> Floats:
        """[N, ...] -> [T, ...]"""
        return values.take(self.sources, axis=0)


class Batch(NamedTuple):
    frames: slice
    lengths: Longs


def batches(lengths: Longs, size: int) -> Iterator[Batch]:
    """Runs of whole sequences, of up to `size` frames or sequences. A longer sequence is alone."""
    ends = np.cumsum(lengths)
    first = 0
    while first < len(lengths):
        start = int(ends[first] - lengths[first])
        stop = first + min(max(int(np.searchsorted(ends, start + size, side="right")) - first, 1), size)
        yield Batch(slice(start, int(ends[stop - 1])), lengths[first:stop])
        first = stop


def starts(lengths: Longs) -> Longs:
    """Where each sequence begins."""
    return np.cumsum(lengths) - lengths


def frame_numbers(lengths: Longs) -> Longs:
    """0, 1, 2... within each sequence."""
    return np.arange(lengths.sum()) - np.repeat(starts(lengths), lengths)
