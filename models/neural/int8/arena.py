"""Room for packed weights, on huge pages. Every step reads them all, which would overflow the TLB with small ones."""

import math
import threading

import numpy as np
from numpy.typing import NDArray

_HUGE_PAGE, _CACHE_LINE = 2**21, 64
_CHUNK = 4 * _HUGE_PAGE  # NumPy asks the system for huge pages from 4 MiB up


class Arena:
    """Hands out slices of large chunks. A chunk is freed with its last slice."""

    def __init__(self) -> None:
        self._free, self._lock = np.empty(0, np.uint8), threading.Lock()

    def empty(self, shape: tuple[int, ...]) -> NDArray[np.int32]:
        size = 4 * math.prod(shape)
        with self._lock:
            if size > len(self._free):
                chunk = np.empty(max(size, _CHUNK) + _HUGE_PAGE, np.uint8)
                self._free = chunk[-chunk.ctypes.data % _HUGE_PAGE :]
            taken, self._free = self._free[:size], self._free[size + -size % _CACHE_LINE :]
        return taken.view(np.int32).reshape(shape)
