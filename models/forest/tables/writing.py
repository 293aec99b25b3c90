"""Tables as CSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from models.arrays import Doubles

_FORMULA = re.compile(r"(?![-+]\d+(?:\.\d+)?$)'*[-+=@\t\r].", re.DOTALL)
_ROWS_AT_ONCE = 4096


def guard(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([guard(cell) if isinstance(cell, str) else cell for cell in cells])
    return line.getvalue().removesuffix("\r\n")


def csv_rows(keys: Sequence[Sequence[object]], numbers: Doubles) -> Iterator[str]:
    """Blocks of lines: the columns of `keys`, then `numbers` [rows, n], where NaN is an empty cell."""
    quoted = [
        {cell: csv_line([cell, ""]) if isinstance(cell, str) else f"{cell}," for cell in set(column)} for column in keys
    ]
    for start in range(0, len(numbers), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        # A JSON array of numbers is all but CSV, and orjson writes it ten times as fast as Python would.
        block = orjson.dumps(np.ascontiguousarray(numbers[rows]), option=orjson.OPT_SERIALIZE_NUMPY).decode()
        cells = [map(texts.__getitem__, column[rows]) for texts, column in zip(quoted, keys, strict=True)]
        yield "\n".join(map("".join, zip(*cells, block[2:-2].replace("null", "").split("],["), strict=True))) + "\n"
