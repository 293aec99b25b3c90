"""Where overlapping predictions meet."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Indices


class Canvas(NamedTuple):
    """Frames with their margins, and the predictions made for them so far."""

    frames: Floats  # [T, C]
    sums: Floats  # [T, D]
    counts: Floats  # [T] windows that have added to each frame

    @classmethod
    def over(cls, frames: Floats, outputs: int) -> "Canvas":
        return cls(frames, np.zeros((len(frames), outputs), np.float32), np.zeros(len(frames), np.float32))

    def averages(self, places: Indices) -> Floats:
        sums = self.sums.take(places, axis=0)
        sums /= self.counts[places, None]
        return sums
