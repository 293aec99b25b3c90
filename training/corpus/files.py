"""The files of a corpus, on disk or inside a zip."""

import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from models.errors import InvalidInput
from models.textfiles import OPENERS, decode_lines, open_bytes

File = Path | zipfile.Path
Pair = tuple[str, str]

TABLE_FORMATS = (".tsv", ".csv")
BILINGUAL_FORMATS = (*TABLE_FORMATS, ".tmx", ".zip")
SAMPLE_LINES = 200  # what is read ahead to learn a file's layout


def plain_name(file: File) -> str:
    """In lower case and without a compressor's suffix."""
    name = PurePath(file.name.lower())
    return name.stem if name.suffix in OPENERS else name.name


def format_of(file: File) -> str:
    return PurePath(plain_name(file)).suffix


def open_file(file: File) -> IO[bytes]:
    if isinstance(file, zipfile.Path):
        opener, member = OPENERS.get(file.suffix.lower()), file.open("rb")
        content: IO[bytes] = opener(member, "rb") if opener else member
        return content
    if not file.is_file():  # a pipe would lose the lines that are read ahead
        raise InvalidInput(f"{file} is not a file" if file.exists() else f"there is no file {file}")
    return open_bytes(file)


def lines_of(file: File) -> Iterator[str]:
    with open_file(file) as content:
        yield from decode_lines(content, str(file))
