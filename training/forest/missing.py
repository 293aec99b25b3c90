"""Missing outputs: infer them from the leaves whose windows hold them, and fit again."""

from dataclasses import replace

import numpy as np

from models.forest.model import Forest
from training.forest.fitting import Fitter, Pairs
from training.forest.residuals import interpolate, persistence


def infer_missing(forest: Forest, pairs: Pairs, weight: float) -> Pairs:
    """Give each missing value a lower `weight` and the mean of those leaves, which is the forest's prediction.

    That alone would only teach the next trees what these know. So it is corrected by how far the same leaves miss
    the known values around the gap.
    """
    predicted = forest.predict_encoded(pairs.inputs, pairs.lengths)
    residuals = pairs.targets - predicted
    inferred = predicted + interpolate(residuals, pairs.lengths, persistence(residuals, pairs.lengths))
    is_missing = np.isnan(pairs.targets)
    return replace(
        pairs,
        targets=np.where(is_missing, inferred, pairs.targets),
        weights=np.where(is_missing, np.float32(weight), pairs.weights),
    )


def fit_with_missing(fitter: Fitter, pairs: Pairs) -> tuple[Forest, Pairs]:
    """The last forest and what it learned from. In the first fit a missing value has weight 0."""
    forest, completed = fitter.fit(pairs), pairs
    for _ in range(fitter.options.missing_rounds if np.isnan(pairs.targets).any() else 0):
        completed = infer_missing(forest, pairs, fitter.options.inferred_weight)
        forest = fitter.fit(completed)
    return forest, completed
