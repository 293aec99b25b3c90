"""Compiling with numba, once for each version of the source."""

import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

_ROOT = Path(__file__).parents[1]
_OWN_IMPORT = re.compile(rb"^\s*from ((?:models|training)[\w.]*) import", re.MULTILINE)
_PART: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LEAF = _PART | {"_nrt": False, "forceinline": True}


def compile_and_keep(function: Function, **options: Any) -> Function:
    """Compiled on its first call ever, kept on disk, and free of the GIL.

    numba notices a change in the function's own file, but not in the functions and constants that it imports: after
    an upgrade it would run old code on new data. So the name that it is kept under covers those files too.
    """
    function.__qualname__ += f"_{_digest_with_imports(function.__module__)}"
    return cast(Function, numba.njit(cache=True, nogil=True, **{"error_model": "numpy", **options})(function))


def kernel(function: Function) -> Function:
    """Compiled code that Python calls. The three decorators below mark its parts, which stay plain Python to others."""
    return compile_and_keep(function, no_cfunc_wrapper=True)


def subroutine(function: Function) -> Function:
    """A part that may make or return arrays."""
    return register_jitable(**_PART)(function)


def leaf(function: Function) -> Function:
    """A part that does neither, and so needs no reference counts, which cost more than a small loop."""
    return register_jitable(**_LEAF)(function)


def vectorised(function: Function) -> Function:
    """A leaf whose sums may be reordered, which lets them use vector instructions. Infinity and NaN still work."""
    return register_jitable(**_LEAF, fastmath={"reassoc", "contract"})(function)


@functools.cache
def _digest_with_imports(module: str) -> str:
    modules = [module]
    for each in modules:  # grows as it is walked
        modules += sorted({name.decode() for name in _OWN_IMPORT.findall(_source(each))} - set(modules))
    return hashlib.sha256(b"\0".join(map(_source, modules))).hexdigest()[:12]


@functools.cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
