"""Names for arrays."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Indices = NDArray[np.uint32]  # unsigned, which spares numba a test for negative indices at each use
Bins = NDArray[np.uint16]
Bits = NDArray[np.uint8]
