"""Cuts long texts into passages and batches, whose translations can be sent as they are made."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from service.batching import in_batches
from service.text.job import Job
from service.text.languages import language
from service.text.layout import find_sentences
from service.text.markup.marked import Marked

Item = TypeVar("Item")

_LINE = re.compile(r"[^\r\n]+")
_PASSAGE_CHARACTERS = 1000
_LONGEST_UNCUT_LINE = 4000  # to cut inside a line, its sentences must be found one more time
_LARGEST_BATCH_CHARACTERS = 64_000  # enough sentences to sort into full batches


def cut_passages(marked: Marked, source: str, job: Job) -> list[Marked]:
    """An alternative is a whole text, and an offset is in one, so a job that asks for those is not cut."""
    if len(marked.text) <= _PASSAGE_CHARACTERS or job.is_detailed or job.is_raw:
        return [marked]
    starts = []
    for line in _LINE.finditer(marked.text):
        starts.append(line.start())
        if len(line[0]) > _LONGEST_UNCUT_LINE:
            sentences = find_sentences(line[0], language(source), job.glossary)
            starts += [line.start() + sentence.start for sentence in sentences[1:] if not sentence.continues]
    return marked.cut(starts, _PASSAGE_CHARACTERS)


def in_growing_batches(
    items: Iterable[Item], size_of: Callable[[Item], int], is_watched: bool = True
) -> Iterator[list[Item]]:
    """Large, for speed. If somebody watches them come, the first are small, for a prompt start."""
    first = _PASSAGE_CHARACTERS if is_watched else _LARGEST_BATCH_CHARACTERS
    return in_batches(items, lambda item: size_of(item) + 1, first, _LARGEST_BATCH_CHARACTERS)
