"""Times a way of asking for a feature, and its floor."""

import gc
import multiprocessing
import os
import pickle
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import click
from websockets.sync.client import connect

from benchmarks.features import clock
from benchmarks.features.cases import Command, Conversation, Feature, Post, Start, Way
from benchmarks.served import Client, served
from service.garbage import collect_rarely
from service.workers.worker import ENVIRONMENT
from tests.service.support import ROOT, RedisServer, Server, eventually, free_port

_FAR_LARGER = 10
_RUN_PICKLE = """
import os, pickle, sys, service.garbage
service.garbage.collect_rarely()
pickle.load(sys.stdin.buffer)()
os._exit(0)  # unloading is no part of a job
"""


class Cost(NamedTuple):
    seconds: float  # of the processor, in all the processes that take part
    megabytes: float  # a command's peak, or how far a request raises the server's
    answer_bytes: int = 0


class Rig(ExitStack):
    """Starts each helper process when it is first needed, and keeps it."""

    def __init__(self, models: Sequence[Path]) -> None:
        super().__init__()
        self.enter_context(patch.dict(os.environ, ENVIRONMENT))  # one thread and a worker's allocator, for all
        self.redis = RedisServer("redis-server")
        self.callback(self.redis.stop)
        self._models = [f"--models={folder}" for folder in models]
        self._servers: dict[str | None, Server] = {}
        self._cold: dict[object, float] = {}

    def time(self, way: Way, feature: Feature) -> Cost:
        if isinstance(way, Command):
            return _command(way)
        if isinstance(way, Start):
            with served() as server, closing(Client(server)) as client:
                _ask(client, way.first)
                with clock.watching_memory(server.process.pid) as memory:
                    return Cost(clock.used_by(clock.family(server.process.pid)), max(memory))
        server = self.server(feature.cache)
        helpers = clock.family(server.process.pid) + self._redis_of(feature)
        with closing(Client(server)) as client, clock.watching_memory(server.process.pid) as memory:
            if feature.cache:
                _ask(client, way)
                client.ask("/health")  # by now the cache has been written
            sizes: list[int] = []
            seconds = clock.seconds(lambda: sizes.append(_ask(client, way)), helpers)
        return Cost(seconds, max(memory) - memory[0], sizes[-1])

    def warm_floor(self, job: partial, feature: Feature) -> float:
        """In a process that has done such a job before."""
        if feature.cache:
            self._bare_process.submit(job).result()
        self._bare_process.submit(gc.freeze).result()  # as a worker does, or a collection would walk PyTorch
        return self._bare_process.submit(clock.seconds, job, self._redis_of(feature)).result()

    def start_up(self, job: partial, feature: Feature) -> float:
        """What a fresh process adds to a small job. Jobs of one function and one model share the figure."""
        key = job.func, *(argument for argument in job.args if isinstance(argument, tuple | str | Path))
        if key not in self._cold:
            before = _used_by_ended_children()
            program = [sys.executable, "-c", _RUN_PICKLE]
            subprocess.run(program, input=pickle.dumps(job), cwd=ROOT, check=True)
            self._cold[key] = _used_by_ended_children() - before - self.warm_floor(job, feature)
        return self._cold[key]

    def echo(self, way: Post | Conversation | Start, answer_bytes: int) -> float:
        """If Passeur's answer was far larger than the request, so is the echo's."""
        if isinstance(way, Start):
            with _echo_server() as (_, pid):
                return clock.used_by([pid])
        port, pid = self._echo
        path = "/socket" if isinstance(way, Conversation) else "/json" if "json" in way.media_type else "/file"
        if path == "/json" and answer_bytes > _FAR_LARGER * len(way.body):
            path = f"/json/{answer_bytes}"
        with closing(Client(port)) as client:
            return clock.seconds(partial(_ask, client, way._replace(path=path)), [pid])

    def server(self, cache: str | None) -> Server:
        if cache not in self._servers:
            if cache == "redis":
                self.redis.start()
            options = {None: ["--no-cache", *self._models], "memory": [], "redis": [f"--redis-url={self.redis.url}"]}
            self._servers[cache] = self.enter_context(served(*options[cache]))
        return self._servers[cache]

    def _redis_of(self, feature: Feature) -> list[int]:
        return [self.redis.process.pid] if feature.cache == "redis" else []

    @cached_property
    def _echo(self) -> tuple[int, int]:
        return self.enter_context(_echo_server())

    @cached_property
    def _bare_process(self) -> ProcessPoolExecutor:
        return self.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), collect_rarely))


def _ask(client: Client, way: Post | Conversation) -> int:
    """The size of a post's answer."""
    if isinstance(way, Post):
        client.request("POST", way.path, way.body, {"Content-Type": way.media_type})
        answer = client.answer()
        if answer.startswith(b'{"translatedFileUrl"'):
            client.ask("/download_file/" + answer.split(b'"')[3].decode().rpartition("/")[2])
        _refuse_an_error(answer[-3000:].rstrip().rpartition(b"\n")[2].decode(errors="replace"))
        return len(answer)
    with connect(f"ws://127.0.0.1:{client.port}{way.path}", proxy=None, compression=None) as socket:
        _refuse_an_error(socket.recv())
        for message in way.messages:
            socket.send(message)
            _refuse_an_error(socket.recv())
    return 0


def _refuse_an_error(line: str) -> None:
    """A stream's or a socket's, which has no status."""
    if line.startswith('{"error"'):
        raise click.ClickException(line)


def _command(command: Command) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        for name, content in command.files.items():
            Path(folder, name).write_text(content, "utf-8")
        arguments = [sys.executable, "-m", "passeur", *command.arguments]
        before = _used_by_ended_children()
        process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=errors, cwd=folder)
        with clock.watching_memory(process.pid) as memory:
            process.wait()
        if process.returncode:
            errors.seek(0)
            raise click.ClickException(f"passeur {' '.join(command.arguments)}: {errors.read()}")
        return Cost(_used_by_ended_children() - before, max(memory))


def _used_by_ended_children() -> float:
    """And by theirs, such as a command's workers."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@contextmanager
def _echo_server() -> Iterator[tuple[int, int]]:
    """Its port and its process."""

    def answers() -> bool:
        with suppress(ConnectionError), closing(Client(port)) as client:
            return client.ask("/json", {}) > 0
        return False

    port = free_port()
    arguments = [sys.executable, "-m", "uvicorn", "benchmarks.features.echo:app", f"--port={port}", "--log-level=error"]
    with subprocess.Popen(arguments, cwd=ROOT) as process:
        try:
            eventually(answers)
            yield port, process.pid
        finally:
            process.kill()
