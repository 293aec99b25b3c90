"""Users' text files, line by line."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from models.errors import InvalidInput

STANDARD_INPUT = Path("-")
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, decompressed if its name says so, or standard input for `-`."""
    if path == STANDARD_INPUT:
        return sys.stdin.buffer
    file: IO[bytes] = OPENERS.get(path.suffix.lower(), open)(path, "rb")
    return file


def decode_lines(file: IO[bytes], name: str, *, keep_ends: bool = False) -> Iterator[str]:
    """UTF-8 lines. Only LF ends a line: U+2028 or a stray CR must not shift aligned files."""
    number = 0
    try:
        for number, line in enumerate(file, 1):
            if number <= 2 and b"\0" in line:  # UTF-16 without its mark, whose first line may be a bare LF
                raise UnicodeError
            yield line.decode("utf-8-sig" if number == 1 else "utf-8").rstrip("" if keep_ends else "\r\n")
    except UnicodeError as error:
        raise InvalidInput(f"{name}, line {number}: this is not UTF-8 text; save the file as UTF-8") from error
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InvalidInput(f"{name} cannot be read past line {number}: {error}") from error


def read_lines(path: Path, *, keep_ends: bool = False) -> Iterator[str]:
    with open_bytes(path) as file:
        yield from decode_lines(file, "standard input" if path == STANDARD_INPUT else str(path), keep_ends=keep_ends)
