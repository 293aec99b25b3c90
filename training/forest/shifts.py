"""Misaligned sequences: alternate between fitting trees and shifting each sequence to fit its leaves.

A shift of s says that the outputs come s frames late: the output of frame t was recorded at frame t + s.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from models.arrays import Doubles, Flags, Floats, Longs
from models.forest.layout import frame_numbers, starts
from training.forest.fitting import Fitter, Pairs
from training.forest.residuals import innovations, persistence

FOLDS = 3
PRIOR_ITERATIONS = 20
EVIDENCE_PER_FRAME = 0.33  # smooth motion has fewer independent errors than frames

Number = TypeVar("Number", np.float32, np.float64)


def find_shifts(fitter: Fitter, pairs: Pairs) -> Longs:
    shifts = np.zeros_like(pairs.lengths)
    for done in range(fitter.options.shift_rounds):
        predicted = _predict_unseen(fitter, realign(pairs, shifts))
        # The first trees blur all shifts together, so only their levels can be trusted; later ones, their changes too.
        carry = persistence(pairs.targets - predicted, pairs.lengths) * (done > 0)
        before, shifts = shifts, best_shifts(pairs, predicted, carry, fitter.options.max_shift)
        if done > 0 and (shifts == before).all():
            break
    return shifts


def best_shifts(pairs: Pairs, predicted: Floats, carry: Doubles, max_shift: int) -> Longs:
    """Each sequence's most probable shift, with the frequency of each size of shift learned from all of them.

    That prior lets a sequence move on little evidence where most are misaligned, and only on much where few are.
    """
    candidates = range(-max_shift, max_shift + 1)
    fits = np.array([_log_likelihood(pairs.targets, predicted, pairs.lengths, shift, carry) for shift in candidates])
    likelihoods = np.exp(fits - fits.max(axis=0))  # [candidates, sequences]
    prior = 1 / (1 + np.abs(candidates) / 100)  # all but flat: a tie goes to the smaller shift
    for _ in range(PRIOR_ITERATIONS):  # expectation-maximisation
        posterior = likelihoods * prior[:, None]
        counts = (posterior / posterior.sum(axis=0)).sum(axis=1)
        prior = 1 + counts + counts[::-1]  # the same for late and early, or all sequences could drift together
    return np.asarray(posterior.argmax(axis=0) - max_shift, dtype=np.int64)


def realign(pairs: Pairs, shifts: Longs) -> Pairs:
    return Pairs.of(pairs.inputs, undo_shifts(pairs.targets, pairs.lengths, shifts), pairs.lengths)


def undo_shifts(values: NDArray[Number], lengths: Longs, shifts: Longs) -> NDArray[Number]:
    """[N, D], with NaN in the frames that a shift leaves empty."""
    frames, is_inside = shifted_frames(lengths, shifts)
    moved = values[frames]
    moved[~is_inside] = np.nan
    return moved


def shifted_frames(lengths: Longs, shifts: Longs) -> tuple[Longs, Flags]:
    """Frame t + shift for each frame t, or the nearest in its sequence; and whether it was there."""
    wanted = frame_numbers(lengths) + np.repeat(shifts, lengths)
    nearest = np.clip(wanted, 0, np.repeat(lengths - 1, lengths))
    return nearest + np.repeat(starts(lengths), lengths), nearest == wanted


def _predict_unseen(fitter: Fitter, pairs: Pairs) -> Floats:
    """Leaves remember the sequences that made them, shifts and all. So each is predicted by trees grown without it."""
    folds = np.random.default_rng(fitter.options.seed).permutation(len(pairs.lengths)) % FOLDS
    predicted = np.empty_like(pairs.targets)
    for fold in np.unique(folds).tolist():
        forest = fitter.with_part_of_trees(FOLDS, fold).fit(pairs.select(folds != fold))
        own = pairs.select(folds == fold)
        predicted[np.repeat(folds == fold, pairs.lengths)] = forest.predict_encoded(own.inputs, own.lengths)
    return predicted


def _log_likelihood(targets: Floats, predicted: Floats, lengths: Longs, shift: int, carry: Doubles) -> Doubles:
    """By sequence, for Gaussian errors of unknown size.

    It is the prediction that moves, so that every shift is judged on the same recorded values. Columns are
    averaged, not added: they move together, and are far from independent witnesses.
    """
    frames, _ = shifted_frames(lengths, np.full(len(lengths), -shift))
    errors = innovations(targets - predicted[frames], lengths, carry)  # a lasting error says nothing about timing
    squares = np.add.reduceat(np.nan_to_num(errors) ** 2, starts(lengths))
    known = np.add.reduceat(~np.isnan(errors), starts(lengths), dtype=np.int64)
    fits: Doubles = np.mean(-EVIDENCE_PER_FRAME * known / 2 * np.log(squares + 1e-12), axis=1)
    return fits
