"""From the paths that a user names to one stream of clean sentence pairs."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from models.errors import InvalidInput
from models.translator import Direction
from training.corpus.aligned import find_by_prefix, read_aligned, side_of_file, take_partner
from training.corpus.files import BILINGUAL_FORMATS, File, Pair, format_of
from training.corpus.rows import find_separator
from training.corpus.tables import read_table
from training.corpus.tmx import read_tmx

_BREAKS_AND_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]+")
_OTHER_FORMATS = re.compile(r"\.(xlsx?|ods|docx?|pdf|jsonl?|parquet|po|(sdl)?xliff?|xlf|tar|tgz|7z|rar|zst|zip)")


def read_pairs(
    paths: Sequence[Path],
    direction: Direction,
    dropped: Counter[str] | None = None,
    *,
    columns: Sequence[str] | None = None,
) -> Iterator[Pair]:
    """Stream (source, target) texts, each one line and not empty, counting in `dropped` what is left out, by reason.

    A table's columns are told by `columns` (their languages, in order), else by its header, else by the language
    of their text; failing all three, the source comes first.
    """
    dropped = Counter() if dropped is None else dropped
    files: list[File] = [path if path.exists() else find_by_prefix(path, direction) or path for path in paths]
    for name, pairs in _open_corpora(files, direction, columns, dropped):
        kept, dropped_before = 0, dropped.copy()
        for source, target in pairs:
            source, target = _clean(source), _clean(target)
            if source and target:
                kept += 1
                yield source, target
            else:
                dropped["a side is empty"] += 1
        if not kept:
            raise InvalidInput(
                f"{name} holds no {direction} sentence pairs; {describe_dropped(dropped - dropped_before)}"
            )


def describe_dropped(dropped: Counter[str]) -> str:
    """For example "dropped 12 (a side is empty: 9, too long: 3)"."""
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common() if count)
    return f"dropped {dropped.total():,} ({reasons})" if reasons else "dropped none"


def _clean(text: str) -> str:
    return (text if text.isprintable() else _BREAKS_AND_CONTROLS.sub(" ", text)).strip()  # the test is far quicker


def _open_corpora(
    files: Sequence[File], direction: Direction, columns: Sequence[str] | None, dropped: Counter[str]
) -> list[tuple[str, Iterator[Pair]]]:
    """A list, so that a missing file or partner is reported before any long reading."""
    corpora: list[tuple[str, Iterator[Pair]]] = []
    halves: list[File] = []
    for file in files:
        if format_of(file) == ".zip" and isinstance(file, Path):
            corpora.append((str(file), _read_zip(file, direction, columns, dropped)))
        elif format_of(file) == ".tmx":
            corpora.append((str(file), read_tmx(file, direction, dropped)))
        elif _OTHER_FORMATS.fullmatch(format_of(file)):
            raise InvalidInput(f"cannot read {file}: a corpus is two aligned files, TSV, CSV, TMX, or a zip of those")
        elif separator := find_separator(file):
            corpora.append((str(file), read_table(file, separator, direction, columns, dropped)))
        else:
            halves.append(file)
    while halves:
        source, target = take_partner(halves.pop(0), halves, direction)
        corpora.append((f"{source} with {target}", read_aligned(source, target)))
    return corpora


def _read_zip(path: Path, direction: Direction, columns: Sequence[str] | None, dropped: Counter[str]) -> Iterator[Pair]:
    """OPUS packs two aligned files beside a README, a licence and sentence ids."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [zipfile.Path(archive, name) for name in sorted(archive.namelist())]
            members = [member for member in members if member.is_file() and not member.name.startswith(".")]
            texts = [
                member
                for member in members
                if format_of(member) in BILINGUAL_FORMATS or side_of_file(member, direction) is not None
            ]
            if not texts:
                names = ", ".join(member.name for member in members[:10]) or "none"
                raise InvalidInput(f"{path} holds no {direction} corpus; its files: {names}")
            for _, pairs in _open_corpora(texts, direction, columns, dropped):
                yield from pairs
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:  # the last for a password or a rare compressor
        raise InvalidInput(f"{path} is not a readable zip file: {error}") from error
