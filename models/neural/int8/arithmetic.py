"""Small functions that compile to vector instructions, where the C library's would run one number at a time."""

import numpy as np

from models.neural.int8.product import kernel

f32 = np.float32
LOWEST = f32(-1e30)  # kernels are compiled on the promise that they meet no infinity


@kernel
def larger(a: np.float32, b: np.float32) -> np.float32:
    """`max` minds NaN, which keeps a loop from being vectorised."""
    return a if a > b else b


@kernel
def exp(x: np.float32) -> np.float32:
    """2 to a whole power, put straight into the exponent's bits, times a cubic fitted to the rest; good to 1e-4."""
    power = -larger(-larger(x * f32(1.442695), f32(-60)), f32(-60))  # a product of two is still finite
    whole = np.rint(power)
    r = power - whole
    cubic = f32(1) + r * (f32(0.69328293) + r * (f32(0.24221097) + r * f32(0.05500893)))
    return f32(cubic * np.int32((np.int32(whole) + 127) << 23).view(np.float32))


@kernel
def sigmoid(x: np.float32) -> np.float32:
    return f32(1) / (f32(1) + exp(-x))


@kernel
def tanh(x: np.float32) -> np.float32:
    return f32(2) * sigmoid(x + x) - f32(1)
