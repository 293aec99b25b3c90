"""Serves most POST routes, which FastAPI then only has to document.

Its own handler parses a body on the event loop however large it is, and its router and dependency solver cost a short
request as much as the text pipeline does.
"""

import inspect
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from models.errors import InvalidInput
from service.http.errors import ANSWERABLE, error_response
from service.http.schema import Schema, parse_body

Call = Callable[[Request], Awaitable[Any]]


class DirectRoutes:
    """Takes each POST route of the form `name(body: SomeSchema, request: Request)` or `name(request: Request)`."""

    def __init__(self, app: ASGIApp, routes: Iterable[BaseRoute]) -> None:
        self._app = app
        posts = [route for route in routes if isinstance(route, APIRoute) and route.methods == {"POST"}]
        self._handlers = {route.path: _handler(route, call) for route in posts if (call := _call_of(route))}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handle = self._handlers.get(scope["path"]) if scope.get("method") == "POST" else None
        if handle is None:
            await self._app(scope, receive, send)
            return
        try:
            response = await handle(Request(scope, receive))
        except ANSWERABLE as error:
            response = error_response(scope, error)
        await response(scope, receive, send)


def _call_of(route: APIRoute) -> Call | None:
    async def with_body(request: Request) -> Any:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise InvalidInput("the body must be JSON, sent with the header Content-Type: application/json")
        whole = await request.receive()  # the gate has read all of it
        return await route.endpoint(await parse_body(first, whole["body"]), request)

    first, *others = [parameter.annotation for parameter in inspect.signature(route.endpoint).parameters.values()]
    if route.dependencies or not isinstance(first, type):
        return None
    if issubclass(first, Schema) and others == [Request]:
        return with_body
    return route.endpoint if first is Request and not others else None


def _handler(route: APIRoute, call: Call) -> Callable[[Request], Awaitable[Response]]:
    serialiser: TypeAdapter[Any] = TypeAdapter(route.response_model or Any)

    async def handle(request: Request) -> Response:
        request.scope["route"] = route
        result = await call(request)
        if isinstance(result, Response):
            return result
        content = serialiser.dump_json(result, exclude_none=route.response_model_exclude_none)
        return Response(content, media_type="application/json")

    return handle
