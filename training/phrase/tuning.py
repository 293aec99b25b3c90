"""The decoder's weights: decode the dev set, add its n-best lists to the pool, optimise on the pool, and repeat."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Ints
from models.errors import InvalidInput
from models.phrase.decoder import Decoder
from models.phrase.features import UNKNOWN_PENALTY
from models.phrase.system import PhraseSystem
from models.translator import Direction
from training.phrase.held_out import FEWEST_DEV_PAIRS
from training.tuning.mert import optimise
from training.tuning.pool import Pool
from training.tuning.statistics import WIDTH, BleuCounter, bleu

_N_BEST = 100
_REACH = 1.0


class TuningBudget(NamedTuple):
    rounds: int
    threads: int
    deadline: float  # by `time.monotonic`; no round starts that would probably end after it


class Tuned(NamedTuple):
    system: PhraseSystem
    bleu: float  # on the dev set


class _Candidates:
    """All that has been found for one dev sentence."""

    def __init__(self, reference: str, features: int) -> None:
        self.reference = reference
        self.features: Doubles = np.zeros((0, features))
        self.statistics: Ints = np.zeros((0, WIDTH), np.int32)

    def add(self, texts: list[str], features: Doubles, counter: BleuCounter) -> Ints:
        """Returns the statistics of the first."""
        statistics = counter.count(texts, [self.reference])
        seen = {row.tobytes() for row in self.features}
        is_new = [row.tobytes() not in seen for row in features]
        self.features = np.vstack([self.features, features[is_new]])
        self.statistics = np.vstack([self.statistics, statistics[is_new]])
        first: Ints = statistics[0]
        return first


def tune(
    system: PhraseSystem,
    direction: Direction,
    dev: Sequence[tuple[str, str]],
    budget: TuningBudget,
    report: Callable[[str], None],
) -> Tuned:
    """The weights that decoded the dev set best, among the system's own and those of each round."""
    decoder, counter = Decoder(system, direction), BleuCounter(direction.target)
    weights = system.settings.weight_vector
    sentences = [(decoder.surface.read(text), _Candidates(reference, len(weights))) for text, reference in dev]
    sentences = [(source, candidates) for source, candidates in sentences if source.tokens]
    if len(sentences) < FEWEST_DEV_PAIRS:
        raise InvalidInput(f"the dev set has {len(sentences)} pairs, and tuning needs {FEWEST_DEV_PAIRS}")
    best = Tuned(system, -1.0)
    for number in range(budget.rounds + 1):
        started = time.monotonic()
        if number:
            pool = Pool.of([found.features for _, found in sentences], [found.statistics for _, found in sentences])
            weights = _rescaled(optimise(pool, weights, [UNKNOWN_PENALTY], _REACH, seed=number), weights)
        total = np.zeros(WIDTH, np.int64)
        with ThreadPoolExecutor(budget.threads) as threads:
            lists = threads.map(lambda pair, w=weights: decoder.decode(pair[0], w, _N_BEST), sentences)
            for (_, candidates), found in zip(sentences, lists, strict=True):
                total += candidates.add(found.texts, found.features, counter)
        report(f"Tuning, round {number} of {budget.rounds}: dev BLEU {bleu(total):.2f}")
        if bleu(total) > best.bleu:
            best = Tuned(replace(system, settings=system.settings.with_weights(weights)), bleu(total))
        if 2 * time.monotonic() - started > budget.deadline and number < budget.rounds:
            report("Tuning stops here: time is up")
            break
    return best


def _rescaled(weights: Doubles, before: Doubles) -> Doubles:
    """Scale changes no ranking, but left to drift it would outgrow the penalty that makes copying a last resort."""
    is_tuned = np.arange(len(weights)) != UNKNOWN_PENALTY
    factor = np.abs(before[is_tuned]).sum() / (np.abs(weights[is_tuned]).sum() or 1)
    return np.where(is_tuned, weights * (factor or 1), weights)
