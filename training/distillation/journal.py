"""The translations made so far, on disk, so that a stopped run loses only the batches under way."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from models.errors import InvalidInput
from training.distillation.filters import Lesson


class Journal:
    """JSON lines: the teacher, then `[source, translation, fault]` for each sentence.

    Lessons are found by their source, not by their place, so the texts may be changed between runs.
    """

    def __init__(self, file: IO[bytes], teacher: str) -> None:
        self._file = file
        self.lessons: dict[str, Lesson] = {}
        heading = json.dumps({"teacher": teacher}).encode() + b"\n"
        file.seek(0)
        if not (found := file.readline()):
            self._append(heading)
        elif found != heading:
            raise InvalidInput(
                f"{file.name} was begun with another teacher, pair or beam size: "
                "resume with the same ones, or delete it to start again"
            )
        else:
            self._read_lessons(start=len(heading))

    def record(self, lessons: dict[str, Lesson]) -> None:
        rows = (json.dumps([source, *lesson], ensure_ascii=False) + "\n" for source, lesson in lessons.items())
        self._append("".join(rows).encode())
        self.lessons |= lessons

    def _read_lessons(self, start: int) -> None:
        for line in self._file:
            try:
                source, translation, fault = json.loads(line)
            except (ValueError, TypeError):
                break
            if not line.endswith(b"\n"):
                break
            self.lessons[source] = Lesson(translation, fault)
            start += len(line)
        self._file.truncate(start)  # a line that a crash tore

    def _append(self, content: bytes) -> None:
        self._file.write(content)
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def open_journal(path: Path, teacher: str) -> Iterator[Journal]:
    """It is deleted when the block ends well, or when it holds nothing to resume from."""
    with path.open("a+b") as file:
        journal = Journal(file, teacher)
        try:
            yield journal
        except BaseException:
            if not journal.lessons:
                path.unlink()
            raise
        path.unlink()
