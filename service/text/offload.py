"""Keeps long work on texts from holding up other requests."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_CHARACTERS_IN_PLACE = 10_000  # a few milliseconds' work


async def compute(
    characters: int, function: Callable[Parameters, Result], *arguments: Parameters.args, **keywords: Parameters.kwargs
) -> Result:
    """Call a function whose work grows with `characters`: at once if they are few, and otherwise on a thread."""
    if characters <= _CHARACTERS_IN_PLACE:
        return function(*arguments, **keywords)
    return await asyncio.to_thread(function, *arguments, **keywords)
