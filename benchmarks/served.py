"""What the benchmarks share: a real server, and a client light enough to run beside it."""

import http.client
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.service.support import Server

ENGLISH_TO_FRENCH = {"source": "en", "target": "fr"}


@contextmanager
def served(*options: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), *options)
        try:
            yield server
        finally:
            server.stop()


def megabytes(server: Server) -> tuple[float, float]:
    """Proportional set size of the front process, and of all its workers."""
    front = psutil.Process(server.process.pid)
    return front.memory_full_info().pss / 1e6, sum(each.memory_full_info().pss for each in server.workers()) / 1e6


class Client(http.client.HTTPConnection):
    """One connection, kept alive."""

    def __init__(self, server: Server | int) -> None:
        super().__init__("127.0.0.1", server if isinstance(server, int) else server.port)

    def start(self, path: str, body: object = None) -> None:
        content = None if body is None else json.dumps(body).encode()
        self.request("POST" if content else "GET", path, content, {"Content-Type": "application/json"})

    def answer(self, status: int = 200) -> bytes:
        response = self.getresponse()
        content = response.read()
        if response.status != status:
            raise RuntimeError(f"the server answered {response.status}: {content[:200]!r}")
        return content

    def ask(self, path: str, body: object = None, status: int = 200) -> float:
        """Seconds until the answer."""
        start = time.perf_counter()
        self.start(path, body)
        self.answer(status)
        return time.perf_counter() - start

    def translate(self, text: str | list[str], **fields: object) -> float:
        return self.ask("/v1/translate", {"text": text, **ENGLISH_TO_FRENCH, **fields})
