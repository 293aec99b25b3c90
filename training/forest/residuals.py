"""A forest's errors last from frame to frame: residual[t] = carry * residual[t - 1] + something new."""

import numpy as np

from models.arrays import Doubles, Floats, Longs
from models.forest.layout import starts

MAX_CARRY = 0.99


def persistence(residuals: Floats, lengths: Longs) -> Doubles:
    """[D] `carry`: the correlation between neighbouring residuals [N, D], where both are known."""
    previous = _previous(residuals, lengths)
    products: Doubles = np.nansum(residuals * previous, axis=0, dtype=np.float64)
    squares = np.nansum(residuals**2 + previous**2, axis=0, dtype=np.float64) / 2
    return np.clip(products / (squares + 1e-30), 0, MAX_CARRY)


def innovations(residuals: Floats, lengths: Longs, carry: Doubles) -> Doubles:
    """What is new in each residual. One that follows a gap is all new, and is scaled to the size of the others."""
    previous = _previous(residuals, lengths)
    return np.where(np.isnan(previous), residuals * np.sqrt(1 - carry**2), residuals - carry * previous)


def interpolate(residuals: Floats, lengths: Longs, carry: Doubles) -> Floats:
    """The expected value of each missing residual, given the nearest known ones before and after it."""
    filled = residuals.copy()
    owners = np.repeat(np.arange(len(lengths)), lengths)
    for values, rate in zip(filled.T, carry, strict=True):
        known, missing = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
        if not len(known):
            values[:] = 0
            continue
        following = np.searchsorted(known, missing)
        before, after = known[np.maximum(following - 1, 0)], known[np.minimum(following, len(known) - 1)]
        # The correlation with each neighbour; 0 if the sequence has none on that side.
        a = rate ** np.abs(missing - before) * ((before < missing) & (owners[before] == owners[missing]))
        b = rate ** np.abs(after - missing) * ((after > missing) & (owners[after] == owners[missing]))
        values[missing] = (a * (1 - b**2) * values[before] + b * (1 - a**2) * values[after]) / (1 - (a * b) ** 2)
    return filled


def _previous(residuals: Floats, lengths: Longs) -> Floats:
    previous = np.roll(residuals, 1, axis=0)
    previous[starts(lengths)] = np.nan
    return previous
