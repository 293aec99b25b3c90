"""Gives each request an id, a line in the log and a place in the metrics, and answers for our own bugs."""

import asyncio
import logging
import os
import re
import time

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service import logs, metrics
from service.http.errors import error_response

_HEADER = b"x-request-id"
_ACCEPTABLE_ID = re.compile(rb"[\w.-]{1,64}")
_CLIENT_LEFT = 499  # nginx's status for it
_RECORD_AFTER_SECONDS = 0.005  # a local client, and its next request, would otherwise wait for the log
_PROBES = {"/health", "/ready", "/metrics"}

logger = logging.getLogger("passeur.request")


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        start, identifier, status = time.perf_counter(), _request_id(scope), 0
        logs.request_id.set(identifier.decode())

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if not status:  # the first message starts a response, or accepts or refuses a socket
                status = message.get("status", 101 if message["type"] == "websocket.accept" else 403)
                message["headers"] = [*(message.get("headers") or ()), (_HEADER, identifier)]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            status = status or _CLIENT_LEFT
        except Exception as error:
            logger.exception("a request failed")
            if not status:
                await error_response(scope, error)(scope, receive, send_with_id)
        finally:
            loop = asyncio.get_running_loop()
            loop.call_later(_RECORD_AFTER_SECONDS, _record, scope, status, time.perf_counter() - start)


def _request_id(scope: Scope) -> bytes:
    """The caller's or the proxy's, if there is one."""
    for name, value in scope["headers"]:
        if name == _HEADER and _ACCEPTABLE_ID.fullmatch(value):
            return bytes(value)
    return os.urandom(8).hex().encode()


def _record(scope: Scope, status: int, seconds: float) -> None:
    route = getattr(scope.get("route"), "path", "none")  # the pattern: a real path or query may hold text or a key
    metrics.REQUEST_SECONDS.labels(route, status).observe(seconds)
    fields = {"method": scope.get("method", "GET"), "route": route, "status": status, "ms": round(seconds * 1e3, 1)}
    logger.log(logging.DEBUG if route in _PROBES else logging.INFO, "request", extra={"fields": fields})
