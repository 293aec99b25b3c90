"""Arithmetic on short vectors, for kernels: in them, NumPy's own would allocate, or call BLAS."""

import numpy as np

from models.arrays import Floats
from models.compiling import vectorised


@vectorised
def add_scaled(into: Floats, values: Floats, factor: float) -> None:
    for index in range(len(into)):
        into[index] += np.float32(factor) * values[index]


@vectorised
def scale(values: Floats, factor: float) -> None:
    for index in range(len(values)):
        values[index] *= np.float32(factor)


@vectorised
def total(values: Floats) -> float:
    so_far = np.float32(0)
    for index in range(len(values)):
        so_far += values[index]
    return float(so_far)


@vectorised
def dot(left: Floats, right: Floats) -> float:
    so_far = np.float32(0)
    for index in range(len(left)):
        so_far += left[index] * right[index]
    return float(so_far)
