"""A response of one JSON object a line."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from models.errors import PasseurError
from service.http.errors import error_body

_MEDIA_TYPE = "application/x-ndjson"
LINES_RESPONSE: dict[int | str, dict[str, Any]] = {200: {"content": {_MEDIA_TYPE: {}}}}  # for OpenAPI


async def json_lines(objects: AsyncGenerator[object]) -> StreamingResponse:
    """An error before the first object gets its status. A later one is the last line."""

    async def lines(entry: object) -> AsyncIterator[bytes]:
        async with aclosing(objects):
            try:
                while entry is not None:
                    yield to_json(entry) + b"\n"
                    await asyncio.sleep(0)  # many may be ready at once
                    entry = await anext(objects, None)
            except PasseurError as error:
                yield to_json(error_body(error)) + b"\n"

    first = await anext(objects, None)
    return StreamingResponse(lines(first), media_type=_MEDIA_TYPE, headers={"X-Accel-Buffering": "no"})
