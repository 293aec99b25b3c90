"""What an int8 matrix is: small integers, one scale a row, and bounds that let 16-bit sums stay exact.

Processors without VNNI multiply bytes into 16-bit lanes. Widening each result to 32 bits halves their speed, and not
widening it overflows. So a row's scale is chosen to keep two bounds, at a cost of less than a bit:

- Two neighbouring weights add up to at most 128 in size, so their products with a byte (at most 255) fit in 16 bits.
  Without this, int8 libraries on AVX2 saturate in silence.
- Of a block of 64 inputs, one lane sums the products of the even pairs, and another those of the odd pairs. By
  Cauchy-Schwarz such a sum is at most the norm of its 32 activations times that of its 32 weights, and 181² < 2¹⁵.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK = 64
LANE_NORM = 178  # before rounding, which adds at most 0.5 * sqrt(32)
WEIGHT_PAIR = 127  # before rounding

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]


class Quantised(NamedTuple):
    values: NDArray[np.int8]  # [outputs, inputs]
    scales: Floats  # [outputs]

    @classmethod
    def of(cls, matrix: Floats, *, one_scale: bool = False) -> "Quantised":
        lanes = np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % BLOCK))).reshape(len(matrix), -1, BLOCK // 4, 2, 2)
        widest_pair = (np.abs(lanes[..., 0]) + np.abs(lanes[..., 1])).max((1, 2, 3))
        longest_lane = np.sqrt(np.einsum("rbglp,rbglp->rbl", lanes, lanes).max((1, 2)))
        scales = np.maximum(widest_pair / WEIGHT_PAIR, longest_lane / LANE_NORM).clip(min=1e-30)
        if one_scale:
            scales[:] = scales.max()
        return cls(np.rint(matrix / scales[:, None]).astype(np.int8), scales)

    def floats(self) -> Floats:
        return np.multiply(self.values, self.scales[:, None], dtype=np.float32)
