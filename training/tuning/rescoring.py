"""Weights for rescoring fixed n-best lists."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from models.arrays import Doubles
from models.errors import InvalidInput
from models.nbest import OWN_SCORE, NBestEntry
from training.tuning.mert import optimise
from training.tuning.pool import Pool
from training.tuning.statistics import BleuCounter

_RUNS = 5


def pool_of(
    entries: Iterable[NBestEntry], references: Sequence[Sequence[str]], language: str
) -> tuple[Pool, list[str]]:
    """The candidates, in the first system's order, and the names of their features. `references` is by sentence."""
    columns: dict[str, int] = {OWN_SCORE: 0}
    texts: list[list[str]] = [[] for _ in references]
    rows: list[list[array[float]]] = [[] for _ in references]
    for entry in entries:
        if entry.segment >= len(references):
            raise InvalidInput(f"there is a segment {entry.segment}, counted from 0, but {len(references)} references")
        features = {OWN_SCORE: entry.score or 0.0, **entry.features}
        for name in features:
            columns.setdefault(name, len(columns))
        texts[entry.segment].append(entry.text)
        rows[entry.segment].append(array("d", [features.get(name, 0.0) for name in columns]))
    if not texts or not all(texts):
        raise InvalidInput(f"the reference on line {texts.index([]) + 1 if texts else 1} has no candidates")
    counter, matrices, statistics = BleuCounter(language), [], []
    for candidates, values, truths in zip(texts, rows, references, strict=True):
        matrix = np.array([[*row, *[0.0] * (len(columns) - len(row))] for row in values])
        order = np.argsort(-matrix[:, 0], kind="stable")
        matrices.append(matrix[order])
        statistics.append(counter.count(candidates, truths)[order])
    return Pool.of(matrices, statistics), list(columns)


def tune_weights(pool: Pool, names: Sequence[str], wanted: Sequence[str] = ()) -> dict[str, float]:
    """Weights for the `wanted` features, or for all. One run fits the dev set's noise, so several are averaged."""
    if unknown := [name for name in wanted if name not in names]:
        raise InvalidInput(f"no candidate has the feature '{unknown[0]}'; the features are: {', '.join(names[:50])}")
    deviations = pool.deviations()
    free = [i for i, name in enumerate(names) if (name in wanted or not wanted) and deviations[:, i].any()]
    if not free:
        raise InvalidInput("no feature tells a sentence's candidates apart, so there is nothing to tune")
    start, fixed = np.eye(len(names))[free[0]], set(range(len(names))) - set(free)
    runs = [optimise(pool, start, fixed, seed=seed) for seed in range(_RUNS)]
    average = np.mean([run / ((deviations @ run).std() or 1) for run in runs], axis=0)
    weights: Doubles = average if pool.bleu_under(average) >= pool.bleu_under(start) else runs[0]
    return {names[index]: float(weights[index] / np.abs(weights).max()) for index in free}


def bleu_with(pool: Pool, names: Sequence[str], weights: dict[str, float]) -> float:
    return pool.bleu_under(np.array([weights.get(name, 0.0) for name in names]))
