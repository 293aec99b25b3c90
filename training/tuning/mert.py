"""Minimum error rate training (Och, 2003), along the axes and in random directions (Cer et al., 2008).

Along a line through weight space, each candidate's score is a line too, and a sentence's winner changes only where
the upper envelope of those lines bends. So BLEU is a step function there, and all of its steps can be visited.
"""

from collections.abc import Collection

import numpy as np

from models.arrays import Doubles, Longs
from models.compiling import kernel, leaf
from training.tuning.pool import Pool, bleu_of_each

_MAX_ROUNDS = 8
_WORTH_ANOTHER_ROUND = 0.02  # BLEU


def optimise(pool: Pool, weights: Doubles, fixed: Collection[int] = (), reach: float = 10.0, seed: int = 0) -> Doubles:
    """Weights under which the pool's BLEU is no lower, and those at `fixed` are unchanged.

    One step moves candidates' scores by at most `reach` times their present spread. A small reach keeps the weights
    where the pool still says something about what a decoder would produce.
    """
    random = np.random.default_rng(seed)
    deviations = pool.deviations()
    spreads = deviations.std(axis=0)
    free = [index for index in np.flatnonzero(spreads > 1e-9) if index not in fixed]
    axes = np.eye(len(weights))[free] / spreads[free, None]
    best = pool.bleu_under(weights)
    for _ in range(_MAX_ROUNDS):
        at_start, scores = best, deviations @ weights
        for direction in (*random.permutation(axes), *random.normal(size=(len(free), len(free))) @ axes):
            slopes = deviations @ direction
            bound = reach * (scores.std() or 1) / max(slopes.std(), 1e-9)
            step, score = _best_step(pool, scores, slopes, bound)
            if score > best + 1e-9:
                weights, scores, best = weights + step * direction, scores + step * slopes, score
        if best - at_start < _WORTH_ANOTHER_ROUND:
            break
    return weights


def _best_step(pool: Pool, scores: Doubles, slopes: Doubles, bound: float) -> tuple[float, float]:
    """The middle of the best interval between -bound and bound, and its BLEU."""
    winners, steps, changes = _envelopes(scores, slopes, pool.offsets, bound)
    order = np.argsort(steps)
    differences = pool.statistics[changes[order, 1]] - pool.statistics[changes[order, 0]]
    totals = np.vstack([pool.statistics[winners].sum(axis=0, dtype=np.int64), differences]).cumsum(axis=0)
    edges = np.concatenate([[-bound], steps[order], [bound]])
    bleus = np.where(np.diff(edges) > 1e-7 * bound, bleu_of_each(totals), -1)  # narrower ones are rounding errors
    best = bleus.argmax()
    return (edges[best] + edges[best + 1]) / 2, bleus[best]


@kernel
def _envelopes(scores: Doubles, slopes: Doubles, offsets: Longs, bound: float) -> tuple[Longs, Doubles, Longs]:
    """Each sentence's winner at -bound; then each step at which a winner changes, with the old one and the new."""
    winners, count = np.zeros(len(offsets) - 1, np.int64), 0
    steps, changes = np.zeros(len(scores), np.float64), np.zeros((len(scores), 2), np.int64)
    for sentence in range(len(winners)):
        start, end = offsets[sentence], offsets[sentence + 1]
        winner = start
        for candidate in range(start, end):
            if scores[candidate] - bound * slopes[candidate] > scores[winner] - bound * slopes[winner]:
                winner = candidate
        winners[sentence] = winner
        step, successor = _overtaken(scores, slopes, start, end, winner, bound)
        while successor != winner:
            steps[count], changes[count, 0], changes[count, 1] = step, winner, successor
            winner, count = successor, count + 1
            step, successor = _overtaken(scores, slopes, start, end, winner, bound)
    return winners, steps[:count], changes[:count]


@leaf
def _overtaken(scores: Doubles, slopes: Doubles, start: int, end: int, winner: int, bound: float) -> tuple[float, int]:
    """Where, and by which steeper line, the winner is first overtaken. By itself, if not before the bound."""
    step, successor = bound, winner
    for candidate in range(start, end):
        lead, gain = scores[winner] - scores[candidate], slopes[candidate] - slopes[winner]
        if (lead < step * gain) & (gain > 1e-12):
            step, successor = lead / gain, candidate
    return step, successor
