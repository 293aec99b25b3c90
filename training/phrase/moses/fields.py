"""The parts of a line that Moses' text formats have in common."""

import math
import re
from pathlib import Path

from models.errors import InvalidInput

_LOWEST_SCORE = -100.0  # Moses' floor, for a probability of 0
_WORD = re.compile(r"\S+", re.ASCII)  # a no-break space can be part of a word


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e38:
        raise InvalidInput(f"'{text[:40]}' stands where a finite number should")
    return value


def log_scores(texts: list[str], expected: int) -> list[float]:
    if len(texts) != expected:
        raise InvalidInput(f"there are {len(texts)} scores, where moses.ini says {expected}")
    values = [number(text) for text in texts]
    if min(values) < 0:
        raise InvalidInput(f"the score {min(values)} is negative: scores are probabilities, not their logarithms")
    return [max(math.log(value), _LOWEST_SCORE) if value else _LOWEST_SCORE for value in values]


def line_error(path: Path, line: int, cause: object) -> InvalidInput:
    return InvalidInput(f"{path}, line {line}: {cause}")
