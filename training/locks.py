"""Keeping two runs from writing one result."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from models.errors import InvalidInput


@contextmanager
def claim(out: Path) -> Iterator[None]:
    """The system frees the lock however the process ends, so a killed run never stands in the way of the next."""
    path = out.resolve().with_name(f".{out.resolve().name}.lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InvalidInput(f"another run is writing {out}: wait for it, or choose another --out") from error
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
