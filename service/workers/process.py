"""A worker process: `python -m service.workers.process SIDE_SOCKET`, with its main socket as standard input."""

import ctypes
import logging
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from models.artifact import Artifact
from models.errors import PasseurError
from models.translator import SearchOptions
from service.errors import InternalError
from service.garbage import collect_rarely
from service.logs import configure_logging
from service.workers.messages import LENGTH, Done, Failed, Loading, Operation, Ready, Reply, Setup, encode, refer_to
from service.workers.shelf import Shelf

_PR_SET_PDEATHSIG = 1
_WARM_UP = "Passeur is ready to translate."

logger = logging.getLogger("passeur.worker")


def main() -> None:
    _live_as_long_as_the_parent()
    collect_rarely()
    configure_logging("warning")
    main_socket, side_socket = (socket.socket(fileno=number) for number in (sys.stdin.fileno(), int(sys.argv[1])))
    with suppress(ConnectionError):
        messages = _receive(main_socket)
        setup: Setup = pickle.loads(next(messages))
        shelf = Shelf(setup.load, setup.runtime, setup.memory_bytes)
        problems = [problem for artifact in setup.preload if (problem := _warm_up(artifact, shelf))]
        threading.Thread(target=_serve, args=(_receive(side_socket), side_socket, shelf), daemon=True).start()
        main_socket.sendall(encode(Ready(problems)))
        _serve(messages, main_socket, shelf)


def _live_as_long_as_the_parent() -> None:
    """Ctrl-C and systemd signal the whole group, but the parent still needs its workers to drain."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":  # elsewhere, a worker ends when it finds its socket closed
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _receive(connection: socket.socket) -> Iterator[bytes]:
    stream = connection.makefile("rb")
    while header := stream.read(LENGTH.size):
        yield stream.read(*LENGTH.unpack(header))


def _serve(messages: Iterator[bytes], connection: socket.socket, shelf: Shelf) -> None:
    with suppress(ConnectionError):
        for message in messages:
            _answer(message, shelf, lambda reply: connection.sendall(encode(reply)))


def _warm_up(artifact: Artifact, shelf: Shelf) -> str | None:
    """What went wrong, if anything did. The worker goes on, to serve the other models."""
    try:
        model = shelf.get(refer_to([artifact]))
        for direction in artifact.manifest.languages[:1]:
            model.translate([_WARM_UP], SearchOptions(direction))
    except Exception as error:
        return f"{artifact.name}: {error!r}"
    return None


def _answer(message: bytes, shelf: Shelf, send: Callable[[Reply], None]) -> None:
    running = False
    try:
        operation, items = pickle.loads(message)
        model = _model_for(operation, shelf, send)
        running = True
        results = operation.run(model, items, operation.argument)
        assert len(results) == len(items)
        send(Done(results))
    except PasseurError as error:
        send(Failed(error, by_an_item=running))
    except ConnectionError:
        raise
    except Exception as error:
        # Before the model runs, the message cannot quote a user.
        logger.exception("a batch failed", extra={"fields": {} if running else {"cause": str(error)}})
        send(Failed(InternalError(f"a worker failed with {type(error).__name__}; see the log"), by_an_item=running))


def _model_for(operation: Operation, shelf: Shelf, send: Callable[[Reply], None]) -> Any:
    if not operation.models:
        return None
    if operation.models not in shelf:
        send(Loading())
        shelf.get(operation.models)
        send(Ready())
    return shelf.get(operation.models)


if __name__ == "__main__":
    main()
