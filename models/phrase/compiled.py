"""How the hot loops are compiled, and the types of the flat arrays that they run over."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from models.compiling import Function, compile_and_keep

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Records = NDArray[np.void]  # compiled code reads a record's fields as attributes

_VECTORISE = {"reassoc", "contract"}  # let sums be vectorised, but keep infinities meaningful


def kernel(function: Function) -> Function:
    """An entry point from Python: compiled on its first call ever, and free of the GIL."""
    return compile_and_keep(function)


def subroutine(function: Function) -> Function:
    """A part of a kernel that may allocate."""
    return register_jitable(error_model="numpy")(function)


def leaf(function: Function) -> Function:
    """A part of a kernel that makes and returns no array, and so need not count references on each call."""
    return register_jitable(error_model="numpy", fastmath=_VECTORISE, _nrt=False)(function)
