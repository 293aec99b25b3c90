"""How the int8 kernels are compiled. Their sums may be reordered: the order depends on a row's width, not its batch.

Each is inlined into its callers. Otherwise every caller would carry its own copy, optimised a little differently, and
the first one loaded would serve them all: a translation would depend on what the process had run before.
"""

from models.compiling import Function, compile_and_keep


def kernel(function: Function) -> Function:
    return compile_and_keep(function, fastmath=True, forceinline=True, no_cfunc_wrapper=True)


def leaf(function: Function) -> Function:
    """A kernel that neither makes nor returns arrays, and so needs no reference counts."""
    return compile_and_keep(function, fastmath=True, forceinline=True, no_cfunc_wrapper=True, _nrt=False)
