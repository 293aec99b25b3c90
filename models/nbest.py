"""N-best lists as Moses and Marian write them: `0 ||| text ||| lm= -3.1 tm= -1.2 -0.4 ||| -4.7`."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from models.errors import InvalidInput
from models.textfiles import read_lines

OWN_SCORE = "score"  # in rescoring, the feature that a candidate's own total becomes
_SEPARATOR = "|||"
_ESCAPED_SEPARATOR = "&#124;" * 3  # Moses' own escape for a bar
_WORD_LINKS = re.compile(r"\d+-\d+(?:\s+\d+-\d+)*")


@dataclass(frozen=True, slots=True)
class NBestEntry:
    """A label with several values, such as `tm= -1.2 -0.4`, gives the features `tm_0` and `tm_1`."""

    segment: int  # the source's line, counted from 0
    text: str
    features: dict[str, float] = field(default_factory=dict)
    score: float | None = None
    notes: tuple[str, ...] = ()  # further fields, such as a word alignment, as they were written


def read_nbest(path: Path) -> Iterator[NBestEntry]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            try:
                yield parse_entry(line)
            except InvalidInput as error:
                raise InvalidInput(f"{path}, line {number}: {error}") from None


def parse_entry(line: str) -> NBestEntry:
    segment, *fields = (part.strip() for part in line.split(_SEPARATOR))
    if not fields or not re.fullmatch(r"[0-9]{1,18}", segment):
        raise InvalidInput("an n-best line looks like '0 ||| text ||| name= -1.5 ||| -1.5'")
    text, *fields = fields
    notes = []
    while fields and (_WORD_LINKS.fullmatch(fields[0]) or fields[0].startswith("WordScores=")):
        notes.append(fields.pop(0))  # Marian writes these before the features; Moses, after the score
    features, score, *rest = fields + [""] * (2 - len(fields))
    return NBestEntry(
        int(segment),
        text.replace(_ESCAPED_SEPARATOR, _SEPARATOR),
        _parse_features(features.split()),
        _number(score) if score else None,
        (*notes, *rest),
    )


def format_entry(entry: NBestEntry) -> str:
    """One line, without its end."""
    text = entry.text.replace(_SEPARATOR, _ESCAPED_SEPARATOR)
    score = "" if entry.score is None else _digits(entry.score)
    return f" {_SEPARATOR} ".join((str(entry.segment), text, _format_features(entry.features), score, *entry.notes))


def _parse_features(tokens: Iterable[str]) -> dict[str, float]:
    values: list[tuple[str, float]] = []
    label = "feature"  # the oldest lists have bare numbers
    for token in tokens:
        if token.endswith(("=", ":")):
            label = token[:-1]
        elif "=" in token:
            label, _, value = token.rpartition("=")
            values.append((label, _number(value)))
        else:
            values.append((label, _number(token)))
    sizes = Counter(label for label, _ in values)
    seen: Counter[str] = Counter()
    features = {}
    for label, number in values:
        features[f"{label}_{seen[label]}" if sizes[label] > 1 else label] = number
        seen[label] += 1
    return features


def _format_features(features: Mapping[str, float]) -> str:
    fields = []
    for label, run in groupby(features, key=lambda name: name.rpartition("_")[0]):
        names = list(run)
        if label and len(names) > 1 and names == [f"{label}_{index}" for index in range(len(names))]:
            fields.append(_labelled(label, (features[name] for name in names)))
        else:
            fields.extend(_labelled(name, [features[name]]) for name in names)
    return " ".join(fields)


def _labelled(label: str, values: Iterable[float]) -> str:
    return " ".join(("_".join(label.split()) + "=", *map(_digits, values)))


def _digits(value: float) -> str:
    return f"{value:.8g}"


def _number(token: str) -> float:
    try:
        value = float(token)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InvalidInput(f"'{token[:40]}' stands where a finite number should")
    return value
