"""Room for weights, on huge pages. Every step reads them all, which would overflow the TLB with small ones."""

import math
import threading
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Number = TypeVar("Number", bound=np.generic)

_HUGE_PAGE, _CACHE_LINE = 2**21, 64
_CHUNK = 4 * _HUGE_PAGE  # NumPy asks the system for huge pages from 4 MiB up


class Arena:
    """Hands out slices of large chunks. A chunk is freed with its last slice."""

    def __init__(self) -> None:
        self._free, self._lock = np.empty(0, np.uint8), threading.Lock()

    def empty(self, shape: tuple[int, ...], dtype: type[Number]) -> NDArray[Number]:
        size = np.dtype(dtype).itemsize * math.prod(shape)
        with self._lock:
            if size > len(self._free):
                chunk = np.empty(max(size, _CHUNK) + _HUGE_PAGE, np.uint8)
                self._free = chunk[-chunk.ctypes.data % _HUGE_PAGE :]
            taken, self._free = self._free[:size], self._free[size + -size % _CACHE_LINE :]
        return taken.view(dtype).reshape(shape)

    def copy(self, array: NDArray[Number]) -> NDArray[Number]:
        room = self.empty(array.shape, array.dtype.type)
        room[:] = array
        return room


ARENA = Arena()
