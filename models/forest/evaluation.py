"""Predictions against the truth."""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles
from models.errors import InvalidInput


class Errors(NamedTuple):
    values: int  # known, and so compared
    mse: float
    rmse: float
    mae: float
    r2: float  # the share of the truth's variance that is explained; NaN if it has none


def measure(predicted: Doubles, truth: Doubles) -> Errors:
    """Over all of the columns [N, n] together. Missing true values are left out."""
    is_known = ~np.isnan(truth)
    if not is_known.any():
        return Errors(0, np.nan, np.nan, np.nan, np.nan)
    misses = (predicted - truth)[is_known]
    means = np.nansum(truth, axis=0) / np.maximum(is_known.sum(axis=0), 1)
    mse, variance = float(np.mean(misses**2)), float(np.mean((truth - means)[is_known] ** 2))
    return Errors(len(misses), mse, mse**0.5, float(np.abs(misses).mean()), 1 - mse / variance if variance else np.nan)


def measure_columns(predicted: Doubles, truth: Doubles) -> list[Errors]:
    if np.isnan(truth).all():
        raise InvalidInput("the table has no true outputs to compare with")
    return [measure(predicted[:, [column]], truth[:, [column]]) for column in range(truth.shape[1])]
