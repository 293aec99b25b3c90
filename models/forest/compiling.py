"""How the forest's loops are compiled."""

from typing import Any

from numba.extending import register_jitable

from models.compiling import Function, compile_and_keep

# Compiled code here allocates nothing, so it can do without reference counts, which cost more than a small loop.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function that Python calls. Other threads run meanwhile."""
    return compile_and_keep(function, **_OPTIONS)


def inlined(function: Function) -> Function:
    """A part of a kernel. Its arithmetic is done as written, so that no result depends on the batch."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def vectorised(function: Function) -> Function:
    """A part of a kernel whose sums may be reordered, which lets them use vector instructions."""
    return register_jitable(forceinline=True, fastmath={"reassoc", "contract"}, **_OPTIONS)(function)
