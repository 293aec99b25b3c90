"""Sends a response's head and body in one write, where uvicorn makes two.

It saves a system call, and a replica that is killed between the two would leave a proxy with a head, and so with a
request that it can neither finish nor send elsewhere.
"""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class WholeResponsesProtocol(HttpToolsProtocol):
    def on_headers_complete(self) -> None:
        previous = self.cycle
        super().on_headers_complete()
        if self.cycle is not previous:  # a WebSocket's handshake starts no cycle
            self.cycle.transport = cast(asyncio.Transport, _HeadHolder(self.transport))


class _HeadHolder:
    """Holds the first write until the second, or until the event loop's next turn."""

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
