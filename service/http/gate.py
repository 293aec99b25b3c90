"""What a request passes before its route: its host and origin, the key, the size of its body, and room in the queue."""

import asyncio
from collections.abc import AsyncIterator

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from models.errors import InvalidInput, PasseurError
from service.context import Context
from service.http.admission import Admission
from service.http.errors import API_PREFIX, error_response
from service.workers.scheduler import caller

_UPLOAD_PAUSE_SECONDS = 60
_WATCH_AFTER_SECONDS = 0.1  # most requests are over by then, and are spared a task


class Gate:
    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app = app
        self._context = context
        self._admission = Admission(context.settings.queue, context.settings.limits.max_body_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        is_socket = scope["type"] == "websocket"
        does_work = is_socket or scope["method"] == "POST"
        connection, body = HTTPConnection(scope), b""
        try:
            self._context.access.check_host(connection)
            if does_work:
                self._context.access.check_origin(connection)
            if is_socket or scope["path"].startswith(API_PREFIX):
                key = connection.query_params.get("api_key") if is_socket else None  # a browser cannot set its headers
                await self._context.access.admit(key, connection)
            if does_work:
                body = await self._admission.enter(None if is_socket else self._chunks(connection, receive))
        except PasseurError as error:
            return await error_response(scope, error)(scope, receive, send)
        caller.set(object())
        try:
            if does_work and not is_socket:
                await self._run_while_connected(scope, body, receive, send)
            else:
                await self._app(scope, receive, send)
        finally:
            if does_work:
                self._admission.leave(len(body))

    async def _chunks(self, connection: HTTPConnection, receive: Receive) -> AsyncIterator[bytes]:
        check = self._context.settings.limits.check
        if (declared := connection.headers.get("content-length", "")).isdigit():
            check("max_body_bytes", int(declared), "bytes in the body")
        message, size = await receive(), 0
        while message["type"] == "http.request":
            size += len(chunk := message.get("body", b""))
            check("max_body_bytes", size, "bytes in the body")
            yield chunk
            if not message.get("more_body"):
                return
            try:
                message = await asyncio.wait_for(receive(), _UPLOAD_PAUSE_SECONDS)
            except TimeoutError:
                raise InvalidInput(f"the body stopped coming for {_UPLOAD_PAUSE_SECONDS} seconds") from None
        raise ClientDisconnect

    async def _run_while_connected(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Cancel the route, and so its queued work, if the client goes away."""
        unread: list[Message] = [{"type": "http.request", "body": body}]
        watcher: asyncio.Task[None] | None = None

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def expire_on_disconnect() -> None:
            await receive()  # the body has been read, so nothing else can come
            connected.reschedule(0)

        def watch() -> None:
            nonlocal watcher
            watcher = asyncio.create_task(expire_on_disconnect())

        timer = asyncio.get_running_loop().call_later(_WATCH_AFTER_SECONDS, watch)
        try:
            async with asyncio.timeout(None) as connected:
                await self._app(scope, replay, send)
        except TimeoutError:
            if connected.expired():
                raise ClientDisconnect from None
            raise
        finally:
            timer.cancel()
            if watcher:
                watcher.cancel()
