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
    """2 to a whole power, put straight into the exponent's bits, times a series for the rest; good to 1e-5."""
    x = -larger(-larger(x, f32(-80)), f32(-80))
    whole = np.rint(x * f32(1.442695))
    r = x - whole * f32(0.6931472)
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * (f32(1 / 24) + r * f32(1 / 120)))))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@kernel
def sigmoid(x: np.float32) -> np.float32:
    return f32(1) / (f32(1) + exp(-x))


@kernel
def tanh(x: np.float32) -> np.float32:
    return f32(2) * sigmoid(x + x) - f32(1)
