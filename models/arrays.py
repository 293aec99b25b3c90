"""Names for the flat arrays that the phrase-based and forest kernels run over."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Indices = NDArray[np.uint32]  # unsigned, which spares numba a test for negative indices at each use
Bits = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]  # compiled code reads a record's fields as attributes
