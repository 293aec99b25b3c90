"""How much work goes into one batch, and running any amount of it in such batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[Sequence[Item]], list[Result]]


class Budget(NamedTuple):
    padded_source_pieces: int
    hypotheses: int
    scored_pieces: int
    logit_rows: int
    overlapped_sentences: int | None  # a share that one thread tokenises while another's is on the device

    def run(
        self, work: Work[Item, Result], items: Sequence[Item], lengths: Sequence[int], loads: Sequence[float]
    ) -> list[Result]:
        """Results in the order of `items`. Each has a source length, and a load: the share of a batch that it takes."""
        results: dict[int, Result] = {}
        for batch in self._batches(lengths, loads):
            results.update(zip(batch, _halve_until_it_fits(work, [items[index] for index in batch]), strict=True))
        return [results[index] for index in range(len(items))]

    def _batches(self, lengths: Sequence[int], loads: Sequence[float]) -> Iterator[list[int]]:
        batch: list[int] = []
        load = 0.0
        for index in sorted(range(len(lengths)), key=lengths.__getitem__):
            if batch and (load + loads[index] > 1 or (len(batch) + 1) * lengths[index] > self.padded_source_pieces):
                yield batch
                batch, load = [], 0.0
            batch.append(index)
            load += loads[index]
        if batch:
            yield batch


# On a CPU, a larger batch loses in cache misses what it saves in steps; a GPU wants all that it can hold.
CPU_BUDGET = Budget(
    padded_source_pieces=3072, hypotheses=256, scored_pieces=32_768, logit_rows=96, overlapped_sentences=None
)
GPU_BUDGET = Budget(
    padded_source_pieces=65_536, hypotheses=4096, scored_pieces=262_144, logit_rows=8192, overlapped_sentences=1024
)


def _halve_until_it_fits(work: Work[Item, Result], items: Sequence[Item]) -> list[Result]:
    with suppress(torch.OutOfMemoryError):  # left before the retry, so that its traceback frees the failed tensors
        return work(items)
    if len(items) == 1:
        return work(items)
    middle = len(items) // 2
    return _halve_until_it_fits(work, items[:middle]) + _halve_until_it_fits(work, items[middle:])
