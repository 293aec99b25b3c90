import numpy as np
import pytest

from models.errors import InvalidInput, LimitExceeded
from models.forest.encoding import encode_inputs, encode_outputs
from models.forest.sequences import Labels, Sequences
from tests.models.forest.support import OUTPUTS, error, fit, speech
from training.forest.fitting import Pairs
from training.forest.imitation import roll_out
from training.forest.residuals import interpolate
from training.forest.shifts import shifted_frames

TRAIN, TEST = speech([40] * 40), speech(seed=9)
TRUTH = TRAIN.numbers(OUTPUTS)


def test_windows_beat_single_frames():
    assert error(fit(TRAIN).forest, TEST) < error(fit(TRAIN, input_window=1, output_window=1).forest, TEST) / 3


def test_missing_values_are_inferred_and_known_ones_kept():
    is_removed = np.random.default_rng(0).random(TRUTH.shape) < 0.6
    damaged = TRAIN.with_numbers(OUTPUTS, np.where(is_removed, np.nan, TRUTH))
    trained = fit(damaged)
    repaired = trained.repaired_outputs(damaged)
    np.testing.assert_array_equal(repaired[~is_removed], TRUTH[~is_removed])
    assert np.mean((repaired - TRUTH)[is_removed] ** 2) < TRUTH.var(axis=0).mean() / 15
    assert error(trained.forest, TEST) < 2 * error(fit(TRAIN).forest, TEST)


def test_residuals_are_interpolated_within_a_sequence_and_fade():
    residuals = np.array([[1, np.nan, 1, np.nan, np.nan, np.nan]], dtype=np.float32).T
    filled = interpolate(residuals, np.array([5, 1]), np.array([0.5]))
    np.testing.assert_allclose(filled[:, 0], [1, 0.8, 1, 0.5, 0.25, 0])


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_shifts_are_found_and_undone(share):
    random = np.random.default_rng(1)
    shifts = random.integers(-3, 4, 40) * (random.random(40) < share)
    damaged = TRAIN.with_numbers(OUTPUTS, TRUTH[shifted_frames(TRAIN.lengths, -shifts)[0]])
    trained = fit(damaged, max_shift=3)
    assert trained.shifts.tolist() == shifts.tolist()
    is_recorded = shifted_frames(TRAIN.lengths, shifts)[1]
    repaired = trained.repaired_outputs(damaged)
    np.testing.assert_array_equal(repaired[is_recorded], TRUTH[is_recorded])
    assert not np.isnan(repaired).any()


def test_a_positive_shift_means_late_outputs():
    late = TRUTH.copy()
    late[2:40] = TRUTH[:38]
    assert fit(TRAIN.with_numbers(OUTPUTS, late), max_shift=3).shifts[0] == 2


def latch(seed):
    """The output is the last label that was not a rest, which is often further back than the window."""
    labels = np.random.default_rng(seed).choice(["up", "down", "rest"], (20, 50), p=[0.05, 0.05, 0.9])
    labels[:, 0] = "down"
    last = np.maximum.accumulate(np.where(labels.ravel() != "rest", np.arange(1000), 0))
    return Sequences(
        {"x": Labels.of(labels.ravel().tolist()), "y": 1.0 * (labels.ravel()[last] == "up")}, np.full(20, 50)
    )


@pytest.mark.parametrize("method", ["dagger", "searn", "dagger-windows", "searn-windows"])
def test_history_remembers_what_a_window_cannot(method):
    windows, imitation = (
        fit(latch(0), ["x"], ["y"], method=name, trees=10, feature_share=1).forest for name in ("windows", method)
    )
    assert imitation.schema.windows.output == (5 if method.endswith("windows") else 1)
    assert error(imitation, latch(1)) < error(windows, latch(1)) / 2


def test_dagger_learns_from_all_rounds_and_searn_weighs_the_latest_most():
    assert fit(TRAIN, method="dagger", imitation_rounds=3, trees=1).forest.trees.size[0] == 3 * len(TRUTH)
    np.testing.assert_allclose(
        fit(TRAIN, method="searn", imitation_rounds=3, trees=1).forest.trees.share, [1 / 7, 2 / 7, 4 / 7], 1e-6
    )


def test_a_roll_out_goes_from_the_policy_to_the_truth():
    policy = fit(TRAIN, method="dagger", imitation_rounds=1).forest
    pairs = Pairs.of(encode_inputs(policy.schema, TRAIN, []), encode_outputs(policy.schema, TRUTH), TRAIN.lengths)
    np.testing.assert_array_equal(roll_out(policy, pairs, 1), pairs.targets)
    np.testing.assert_array_equal(roll_out(policy, pairs, 0), policy.predict_encoded(pairs.inputs, pairs.lengths))


@pytest.mark.parametrize("method", ["windows", "searn-windows"])
def test_every_repair_at_once_on_sequences_shorter_than_the_window(method):
    data = speech([1, 2, 3])
    data.columns["open"][:3] = data.columns["speed"][1] = np.nan
    trained = fit(data, max_shift=3, method=method)
    assert np.isfinite(trained.forest.predict(data, [])).all() and np.isfinite(trained.repaired_outputs(data)).all()


def test_data_that_cannot_be_learned_is_refused():
    with pytest.raises(InvalidInput, match="'open' has no values"):
        fit(TRAIN.with_numbers(OUTPUTS, TRUTH * np.nan))
    with pytest.raises(InvalidInput, match="only one"):
        fit(speech([40]), max_shift=1)
    with pytest.raises(LimitExceeded, match="1600 different labels"):
        fit(Sequences(TRAIN.columns | {"sound": Labels.of([f"L{n}" for n in range(1600)])}, TRAIN.lengths))
