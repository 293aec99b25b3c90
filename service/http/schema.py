"""The base of /v1's requests, how they are read, and their routers."""

import asyncio
import json
import sys
from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from models.errors import InvalidInput
from service.http.errors import ErrorBody

Item = TypeVar("Item")
Parsed = TypeVar("Parsed", bound="Schema")
Many = Annotated[list[Item], Field(fail_fast=True)]  # a million bad items make one error, not a million

_PARSED_IN_PLACE_BYTES = 64 * 1024


class Schema(BaseModel):
    """Refuses unknown fields, values of another type, NaN and lone surrogates."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        allow_inf_nan=False,
        str_max_length=sys.maxsize,  # any constraint makes pydantic check that a string is valid Unicode
        use_attribute_docstrings=True,
    )


def api_router(tag: str) -> APIRouter:
    """A router for routes under /v1. Their paths are written in full."""
    return APIRouter(tags=[tag], responses={"4XX": {"model": ErrorBody}, "5XX": {"model": ErrorBody}})


async def parse_body(schema: type[Parsed], body: bytes) -> Parsed:
    """A request's body or a socket's message. A large one is read on a thread, so that the event loop goes on."""
    if len(body) <= _PARSED_IN_PLACE_BYTES:
        return _parse(schema, body, json.loads)
    return await asyncio.to_thread(_parse, schema, body, _loads_sharing_the_interpreter)


def _parse(schema: type[Parsed], body: bytes, loads: Callable[[bytes], object]) -> Parsed:
    try:
        content = loads(body)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"the body is not valid JSON: {error}") from error
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
        raise RequestValidationError(
            [{**problem, "loc": problem["loc"] or ("body",)} for problem in problems]
        ) from None


def _loads_sharing_the_interpreter(body: bytes) -> object:
    """The C parser keeps the interpreter's lock from start to end, unless it has Python functions to call."""
    return json.loads(
        body, object_hook=lambda fields: fields, parse_float=lambda text: float(text), parse_int=lambda text: int(text)
    )
