"""Small functions that compile to vector instructions, where the C library's would run one number at a time."""

import numpy as np

from models.neural.int8.compiling import leaf

f32 = np.float32
LOWEST = f32(-1e30)  # kernels are compiled on the promise that they meet no infinity


@leaf
def larger(a: np.float32, b: np.float32) -> np.float32:
    """`max` minds NaN, which keeps a loop from being vectorised."""
    return a if a > b else b


@leaf
def smaller(a: np.float32, b: np.float32) -> np.float32:
    return a if a < b else b


@leaf
def exp(x: np.float32) -> np.float32:
    """For x <= 0: 2 to a whole power, put straight into the exponent's bits, times a cubic fitted to the rest."""
    power = larger(x * f32(1.442695), f32(-60))
    whole = np.rint(power)
    r = power - whole
    cubic = f32(1) + r * (f32(0.69328293) + r * (f32(0.24221097) + r * f32(0.05500893)))  # good to 1e-4
    return f32(cubic * np.int32((np.int32(whole) + 127) << 23).view(np.float32))


@leaf
def tanh(x: np.float32) -> np.float32:
    """The ratio of polynomials of degrees 5 and 4 with the least worst error, which is 6e-5."""
    x = smaller(larger(x, f32(-5.2)), f32(5.2))
    square = x * x
    above = f32(0.99976565) + square * (f32(0.10104428) + square * f32(0.00063559))
    below = f32(1) + square * (f32(0.43371436) + square * f32(0.012439766))
    return f32(x * above / below)


@leaf
def sigmoid(x: np.float32) -> np.float32:
    return f32(0.5) + f32(0.5) * tanh(f32(0.5) * x)
