"""An endless, repeatable stream of batches, each of sentences of about one length.

An epoch is cut into pools. A pool is read, augmented, encoded, sorted and cut into batches, which are shuffled. It
depends only on the seed and its number, so a run can resume at any batch, and workers can prepare pools ahead.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from torch.utils.data import DataLoader, Dataset

from models.translator import Direction
from training.corpus.files import Pair
from training.neural.augment import augment
from training.neural.pieces import Vocabularies
from training.neural.recipe import Recipe
from training.neural.store import PairStore

POOL_PAIRS = 30_000


class Example(NamedTuple):
    source: list[int]  # its pieces, then END
    target: list[int]  # the language's tag, its pieces, then END


class Position(NamedTuple):
    pool: int = 0
    batch: int = 0


def encode(pairs: Iterable[Pair], direction: Direction, vocabularies: Vocabularies) -> list[Example]:
    tag = vocabularies.target.tag(direction.target)
    return [
        Example(vocabularies.source.encode(source), [tag, *vocabularies.target.encode(target)])
        for source, target in pairs
    ]


def cut_into_batches(examples: Sequence[Example], recipe: Recipe) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: (len(example.source), len(example.target)))
    if recipe.batch_unit == "sentences":
        return [ordered[first : first + recipe.batch_size] for first in range(0, len(ordered), recipe.batch_size)]
    # A common length has batches to itself, which need no packing; rare ones are pooled until they fill a batch.
    batches: list[list[Example]] = []
    waiting: list[Example] = []
    for length, group in itertools.groupby(ordered, lambda example: len(example.source)):
        waiting += group
        share = length * len(waiting) / recipe.batch_size
        if share >= 0.7 or waiting[-1] is ordered[-1]:
            count = min(len(waiting), max(1, round(share)))
            batches += [waiting[n * len(waiting) // count : (n + 1) * len(waiting) // count] for n in range(count)]
            waiting = []
    return batches


@dataclass(frozen=True)
class Pools(Dataset[list[list[Example]]]):
    corpus: PairStore
    vocabularies: Vocabularies
    directions: Sequence[Direction]
    recipe: Recipe
    seed: int

    def __getitem__(self, number: int) -> list[list[Example]]:
        per_epoch = -(-len(self.corpus) // max(POOL_PAIRS, 3 * self.recipe.batch_size))
        epoch, part = divmod(number, per_epoch)
        indices, rng = self.corpus.part(f"{self.seed} {epoch}", part, per_epoch), Random(f"{self.seed} pool {number}")
        examples = []
        for direction, share in zip(self.directions, self._by_direction(indices), strict=False):
            examples += encode(augment(share, rng) if self.recipe.augment else share, direction, self.vocabularies)
        batches = cut_into_batches(examples, self.recipe)
        rng.shuffle(batches)
        return batches

    def _by_direction(self, indices: Sequence[int]) -> tuple[list[Pair], list[Pair]]:
        forward: list[Pair] = []
        reverse: list[Pair] = []
        for is_distilled, share in ((False, self.recipe.reverse_share), (True, self.recipe.distilled_reverse_share)):
            pairs = [
                self.corpus.read(index) for index in indices if (index >= self.corpus.first_distilled) == is_distilled
            ]
            flipped = round(len(pairs) * share) if len(self.directions) > 1 else 0
            forward += pairs[flipped:]
            reverse += [(target, source) for source, target in pairs[:flipped]]
        return forward, reverse

    def stream(self, start: Position, stride: int, workers: int) -> Iterator[tuple[list[Example], Position]]:
        """The batches of every `stride`-th pool from `start` on, each with the position after it."""
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=itertools.count(start.pool, stride),
            collate_fn=lambda pool: pool,
            num_workers=workers,
            prefetch_factor=1 if workers else None,
            multiprocessing_context="fork" if workers else None,  # they share the store's nameless files
        )
        for number, batches in zip(itertools.count(start.pool, stride), loader):
            for index in range(start.batch if number == start.pool else 0, len(batches)):
                yield batches[index], Position(number, index + 1)
