"""Two files, one for each language, aligned line by line."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

from models.errors import InvalidInput
from models.translator import Direction
from training.corpus.files import SAMPLE_LINES, File, Pair, format_of, lines_of, plain_name
from training.corpus.sides import (
    SOURCE,
    TARGET,
    identify_sides,
    names_third_language,
    side_of_language,
    side_of_role,
)


def read_aligned(source: File, target: File) -> Iterator[Pair]:
    source_count = target_count = 0
    unequal = False
    for source_line, target_line in zip_longest(lines_of(source), lines_of(target)):
        source_count += source_line is not None
        target_count += target_line is not None
        if source_line is not None and target_line is not None:
            yield source_line, target_line
        elif (source_line or target_line or "").strip():  # blank lines at the end shift nothing
            unequal = True
    if unequal:
        raise InvalidInput(
            f"{source} has {source_count:,} lines and {target} has {target_count:,}: aligned files need the same number"
        )


def side_of_file(file: File, direction: Direction) -> int | None:
    return _parse_name(file, direction)[1]


def take_partner(file: File, others: list[File], direction: Direction) -> tuple[File, File]:
    """`file` and its other half, source first. That half is taken out of `others`, or else found beside `file`."""
    side = side_of_file(file, direction)
    given = _twins(file, others, direction) or [
        other for other in others if side is None or side_of_file(other, direction) != side
    ]
    if given:
        partner = given[0]
        others.remove(partner)
    elif isinstance(file, Path) and (beside := _twins(file, sorted(file.parent.iterdir()), direction)):
        partner = beside[0]
    else:
        raise InvalidInput(
            f"{file} has one column and no partner: give two aligned files, such as corpus.{direction.source} and "
            f"corpus.{direction.target}, or one TSV, CSV, TMX or zip file"
        )
    partner_side = side_of_file(partner, direction)
    if side is None and partner_side is None:
        samples = [" ".join(islice(lines_of(half), SAMPLE_LINES)) for half in (file, partner)]
        in_order = identify_sides(samples, direction) != (1, 0)
    else:
        for half, its_side in ((file, side), (partner, partner_side)):
            if its_side is None and names_third_language(format_of(half)[1:], direction):
                raise InvalidInput(f"{half} is named for a language that is not in {direction}: is it the right file?")
        in_order = side == SOURCE if side is not None else partner_side != SOURCE
    return (file, partner) if in_order else (partner, file)


def find_by_prefix(prefix: Path, direction: Direction) -> Path | None:
    """`data/train` stands for `data/train.en`, which finds its own partner."""
    beside = sorted(prefix.parent.iterdir()) if prefix.parent.is_dir() else []
    return next((path for path in beside if _parse_name(path, direction) == (prefix.name.lower(), SOURCE)), None)


def _twins(file: File, candidates: Sequence[File], direction: Direction) -> list[File]:
    """The files that are named like `file`, but for the other language."""
    stem, side = _parse_name(file, direction)
    if side is None:
        return []
    return [
        other
        for other in candidates
        if _parse_name(other, direction) == (stem, 1 - side) and str(other.parent) == str(file.parent)
    ]


def _parse_name(file: File, direction: Direction) -> tuple[str, int | None]:
    """`train.en.gz`, `train_english.txt` and `train.src` all give ("train", SOURCE)."""
    name = plain_name(file).removesuffix(".txt")
    for separators in (r"\.", r"[._-]"):
        *stem, label = re.split(separators, name)
        names_both = {side_of_language(part, direction) for part in label.split("-")} == {SOURCE, TARGET}
        side = None if names_both and label not in map(str.lower, direction) else side_of_language(label, direction)
        side = side_of_role(label) if side is None else side
        if side is not None:
            return ".".join(stem), side
    return name, None
