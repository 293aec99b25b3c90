"""A dev set's candidate translations, as the numbers that tuning needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Ints, Longs
from models.compiling import kernel
from models.phrase.sequences import offsets_of
from training.tuning.statistics import bleu

_ORACLE_PASSES = 5


class Pool(NamedTuple):
    """C candidates of S sentences, each of which has at least one."""

    features: Doubles  # [C, F]
    statistics: Ints  # [C, WIDTH]
    offsets: Longs  # [S + 1]

    @classmethod
    def of(cls, features: Sequence[Doubles], statistics: Sequence[Ints]) -> "Pool":
        """From one array of each for every sentence."""
        return cls(np.concatenate(features), np.concatenate(statistics), offsets_of([len(rows) for rows in features]))

    def deviations(self) -> Doubles:
        """Each candidate's features less those of its sentence's first. Only such differences affect a ranking."""
        return self.features - np.repeat(self.features[self.offsets[:-1]], np.diff(self.offsets), axis=0)

    def bleu_of(self, choices: Longs) -> float:
        return bleu(self.statistics[choices].sum(axis=0, dtype=np.int64))

    def choices_under(self, weights: Doubles | Sequence[float]) -> Longs:
        return _best_of_each(self.features @ np.asarray(weights), self.offsets)

    def bleu_under(self, weights: Doubles) -> float:
        return self.bleu_of(self.choices_under(weights))

    def first_bleu(self) -> float:
        return self.bleu_of(self.offsets[:-1])

    def oracle_bleu(self) -> float:
        return self.bleu_of(self.oracle_choices())

    def oracle_choices(self) -> Longs:
        """The choice of candidates with the best BLEU that changing one sentence at a time can find."""
        choices = self.offsets[:-1].copy()
        total = self.statistics[choices].sum(axis=0, dtype=np.int64)
        for _ in range(_ORACLE_PASSES):
            for sentence, (start, end) in enumerate(zip(self.offsets, self.offsets[1:], strict=False)):
                totals = total - self.statistics[choices[sentence]] + self.statistics[start:end]
                best = bleu_of_each(totals).argmax()
                choices[sentence], total = start + best, totals[best]
        return choices


@kernel
def _best_of_each(scores: Doubles, offsets: Longs) -> Longs:
    best = offsets[:-1].copy()
    for sentence in range(len(best)):
        for candidate in range(offsets[sentence], offsets[sentence + 1]):
            if scores[candidate] > scores[best[sentence]]:
                best[sentence] = candidate
    return best


@kernel
def bleu_of_each(statistics: Longs) -> Doubles:
    scores = np.zeros(len(statistics), np.float64)
    for index in range(len(scores)):
        scores[index] = bleu(statistics[index])
    return scores
