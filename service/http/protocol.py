"""uvicorn's HTTP, with a bound on a request's head, and with each response in one write."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from models.errors import InvalidInput, LimitExceeded, PasseurError
from service.http.errors import error_response

_LONGEST_URL = 65_535  # that httptools can parse
_LARGEST_HEAD = 2**20


class HttpProtocol(HttpToolsProtocol):
    url = b""
    _head_bytes: int | None = None  # while a head is arriving

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > _LARGEST_HEAD:
                self.send_400_response(f"the request's head is over the limit of {_LARGEST_HEAD:,} bytes")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        previous = self.cycle
        super().on_headers_complete()
        if self.cycle is not previous:  # a WebSocket's handshake starts no cycle
            self.cycle.transport = cast(asyncio.Transport, _HeadHolder(self.transport))

    def send_400_response(self, msg: str) -> None:
        """In the shape of our other errors."""
        error: PasseurError = InvalidInput(msg)
        if len(self.url) > _LONGEST_URL:
            error = LimitExceeded(f"the URL is over the limit of {_LONGEST_URL:,} bytes; send the text in the body")
        response = error_response({"path": self.url[:100].decode("latin-1")}, error)
        headers = b"".join(b"%s: %s\r\n" % header for header in [*response.raw_headers, (b"connection", b"close")])
        self.transport.write(STATUS_LINE[400] + headers + b"\r\n" + response.body)
        self.transport.close()


class _HeadHolder:
    """Holds a response's head until its body, or until the event loop's next turn.

    That saves a system call. And a replica killed between two writes would leave a proxy with a head, and so with a
    request that it can neither finish nor send elsewhere.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
            asyncio.get_running_loop().call_soon(self.write, b"")
        elif (self._head or data) and not self.is_closing():
            self._transport.write(self._head + data)
            self._head = b""

    def close(self) -> None:
        self.write(b"")
        self._transport.close()
