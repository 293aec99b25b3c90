from itertools import combinations

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from models.forest.encoding import encode_inputs
from models.forest.sequences import Labels, Sequences
from tests.models.forest.support import error, fit, speech
from training.forest.fitting import Fitter, Pairs
from training.forest.options import ForestOptions

ONE_FRAME = {"trees": 1, "input_window": 1, "output_window": 1, "min_leaf": 1}


def table(**columns):
    return Sequences(columns, np.array([len(next(reversed(columns.values())))]))


def squared_error(targets, weights):
    means = (weights * targets).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
    return (weights * (targets - means) ** 2).sum()


def test_a_tree_is_scikit_learns_where_every_value_has_its_own_bin():
    random = np.random.default_rng(0)
    inputs = random.integers(0, 200, (600, 3)).astype(float)
    targets = np.sin(inputs @ random.normal(0, 0.02, (3, 2))) + random.normal(0, 0.1, (600, 2))
    data = table(**dict(zip("abcyz", np.hstack([inputs, targets]).T, strict=True)))
    ours = fit(data, list("abc"), list("yz"), **ONE_FRAME | {"min_leaf": 15}).forest
    theirs = DecisionTreeRegressor(min_samples_leaf=15).fit(inputs, targets)
    np.testing.assert_allclose(ours.predict(data, []), theirs.predict(inputs), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_split_is_the_best_under_weights_by_value_with_gaps_on_either_side(seed):
    random = np.random.default_rng(seed)
    x = random.choice([*range(8), np.nan], 80)
    targets = random.normal(size=(80, 3)).astype(np.float32)
    weights = random.choice([0, 0.1, 1], (80, 3)).astype(np.float32)
    data = table(x=x, **dict(zip("uvw", targets.T, strict=True)))
    schema = fit(data, ["x"], list("uvw"), **ONE_FRAME).forest.schema
    pairs = Pairs(encode_inputs(schema, data, []), targets, weights, data.lengths)
    stump = Fitter(schema, ForestOptions(**ONE_FRAME, max_depth=1)).fit(pairs)

    sides = [(x > edge) | (np.isnan(x) & gap_right) for edge in range(-1, 8) for gap_right in (False, True)]
    best = min(sum(squared_error(targets[part], weights[part]) for part in (side, ~side)) for side in sides)
    assert (weights * (targets - stump.predict_encoded(pairs.inputs, pairs.lengths)) ** 2).sum() == pytest.approx(
        best, 1e-5
    )
    assert stump.trees.gain[0] == pytest.approx(squared_error(targets, weights) - best, 1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_with_one_output_the_best_subset_of_labels_is_found(seed):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 10, 150)
    y = random.normal(size=10)[codes] + random.normal(size=150)
    data = table(x=Labels.of([f"L{code}" for code in codes]), y=y)
    sides = (np.isin(codes, chosen) for size in range(1, 6) for chosen in combinations(range(10), size))
    best = min(y[side].var() * side.sum() + y[~side].var() * (~side).sum() for side in sides)
    assert error(fit(data, ["x"], ["y"], **ONE_FRAME, max_depth=1).forest, data) * 150 == pytest.approx(best, 1e-4)


def test_hundreds_of_labels_are_told_apart():
    data = table(x=Labels.of([f"L{n}" for n in range(700)]), y=np.random.default_rng(0).normal(size=700))
    assert error(fit(data, ["x"], ["y"], **ONE_FRAME).forest, data) < 1e-8


def test_a_gap_can_be_the_answer():
    x = np.tile([1, np.nan, 2, 3], 10)
    data = table(x=x, y=np.isnan(x) * 5.0)
    assert error(fit(data, ["x"], ["y"], **ONE_FRAME, max_depth=1).forest, data) < 1e-9


def test_small_changes_on_a_large_offset_survive():
    x = np.arange(20.0)
    data = table(x=x, y=5e6 + x / 100, constant=np.full(20, 0.1))
    forest = fit(data, ["x"], ["y", "constant"], **ONE_FRAME).forest
    np.testing.assert_allclose(forest.predict(data, []), data.numbers(["y", "constant"]), rtol=0, atol=1e-6)


def test_a_constant_output_needs_no_split():
    assert len(fit(table(x=np.arange(500.0), y=np.full(500, 0.1)), ["x"], ["y"], trees=1).forest.trees.left) == 1


def test_standardizing_gives_a_small_output_its_say():
    random = np.random.default_rng(0)
    x = random.random(300)
    data = table(x=x, small=(x > 0.8) / 100, noise=random.normal(0, 100, 300))
    stump = fit(data, ["x"], ["small", "noise"], **ONE_FRAME, max_depth=1, standardize=True).forest
    assert stump.trees.threshold[0] == pytest.approx(0.8, abs=0.02)


def test_no_window_reaches_into_the_next_sequence():
    x = np.repeat([0.0, 1.0] * 5, 3)
    data = Sequences({"x": x, "y": 10 * x}, np.full(10, 3))
    forest = fit(data, ["x"], ["y"], trees=1, min_leaf=1).forest
    assert len(forest.trees.means) == 2 and error(forest, data) < 1e-9


def test_leaves_keep_their_least_size():
    trees = fit(speech(), min_leaf=7).forest.trees
    assert trees.size.min() == 7


def test_the_seed_decides_the_forest_and_threads_do_not():
    one, two, other = (fit(speech(), **settings).forest.trees for settings in ({}, {"threads": 2}, {"seed": 1}))
    np.testing.assert_equal(tuple(one), tuple(two))
    assert one.size.tolist() != other.size.tolist()
