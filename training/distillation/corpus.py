"""From monolingual text and a teacher to a parallel corpus."""

from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from models.errors import InvalidInput
from models.textfiles import OPENERS
from training.distillation.filters import Lesson, find_fault
from training.distillation.journal import open_journal
from training.locks import claim


@dataclass(frozen=True)
class Teacher:
    identity: str  # all that changes its translations
    translate: Callable[[Sequence[str]], AsyncGenerator[dict[str, Lesson]]]  # batch by batch, keyed by source


@dataclass(frozen=True)
class Tally:
    kept: int
    resumed: int
    dropped: Counter[str]


def check_corpus_path(out: Path) -> None:
    if out.exists():
        raise InvalidInput(f"{out} exists already: delete it, or choose another name")
    if out.suffix.lower() in (".tmx", ".zip"):
        raise InvalidInput(f"the corpus is written as tab-separated text: name it {out.with_suffix('.tsv')}")


async def distil(lines: Iterable[str], teacher: Teacher, out: Path, rejects: Path | None = None) -> Tally:
    """Write `source<TAB>translation` for each distinct line. `out` appears only when it is whole."""
    if rejects and rejects.resolve() == out.resolve():
        raise InvalidInput(f"the corpus and its rejects cannot both be written to {out}")
    for path in filter(None, (out, rejects)):
        check_corpus_path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
    counts = Counter(filter(None, map(_one_line, lines)))
    if not counts:
        raise InvalidInput("there is no text to translate")

    with claim(out), open_journal(out.with_name(f"{out.name}.partial"), teacher.identity) as journal:
        waiting = [source for source in counts if source not in journal.lessons]
        resumed = len(counts) - len(waiting)
        with tqdm(total=len(counts), initial=resumed, unit=" sentences", smoothing=0, disable=None) as progress:
            async with aclosing(teacher.translate(waiting)) as batches:
                async for lessons in batches:
                    journal.record(lessons)
                    progress.update(len(lessons))

        faults = {source: fault for source in counts if (fault := find_fault(source, journal.lessons[source]))}
        dropped = Counter(faults.values()) + Counter(duplicate=counts.total() - len(counts))
        if rejects:
            _write_rows(rejects, ((source, journal.lessons[source].translation, faults[source]) for source in faults))
        if len(faults) == len(counts):
            reasons = ", ".join(fault for fault, _ in dropped.most_common())
            raise InvalidInput(f"every translation was dropped ({reasons}): is the text in the source language?")
        _write_rows(out, ((source, journal.lessons[source].translation) for source in counts if source not in faults))
    return Tally(len(counts) - len(faults), resumed, dropped)


def _one_line(text: str) -> str:
    """No tab or line break may reach a cell. No-break spaces are text, and stay."""
    return " ".join(filter(None, " ".join(text.splitlines()).replace("\t", " ").split(" "))).strip()


def _write_rows(path: Path, rows: Iterable[Sequence[str]]) -> None:
    unfinished = path.with_name(f".{path.name}.writing")
    try:
        with OPENERS.get(path.suffix.lower(), open)(unfinished, "wb") as file:
            file.writelines(("\t".join(map(_one_line, row)) + "\n").encode() for row in rows)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
