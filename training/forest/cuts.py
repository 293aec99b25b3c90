"""The best way to cut a histogram in two.

Residuals add up to zero over a node. If those on the left add up to S, with weight L there and R on the right,
giving each side its own mean lowers a value's squared error by S²/L + S²/R. A cut's gain is the sum over all values.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Indices
from models.compiling import vectorised
from training.forest.histogram import Histogram, Node
from training.vectors import add_scaled, dot

POWER_ITERATIONS = 2


class Scratch(NamedTuple):
    residuals: Floats  # [M]
    weights: Floats  # [M], or empty
    projections: Floats  # [bins]


@vectorised
def best_cut(histogram: Histogram, bins: Indices, node: Node, min_leaf: int, scratch: Scratch) -> tuple[float, int]:
    """Move `bins` to the left one by one. Returns the best gain, and how many bins were on the left for it."""
    scratch.residuals[:] = 0
    scratch.weights[:] = 0
    size, mass, best_gain, best_count = 0, 0.0, 0.0, 0
    for index, bin_ in enumerate(bins):
        size += histogram.sizes[bin_]
        mass += histogram.masses[bin_]
        if len(node.centres) - size < min_leaf:
            break
        if len(node.weights):
            gain = _move_weighted(histogram.residuals[bin_], histogram.weights[bin_], node.weights, scratch)
        else:
            gain = _move(histogram.residuals[bin_], scratch.residuals) * node.mass / (mass * (node.mass - mass))
        if size >= min_leaf and gain > best_gain:
            best_gain, best_count = gain, index + 1
    return best_gain, best_count


@vectorised
def _move(residuals: Floats, left: Floats) -> float:
    squares = np.float32(0)
    for value in range(len(left)):
        left[value] += residuals[value]
        squares += left[value] * left[value]
    return float(squares)


@vectorised
def _move_weighted(residuals: Floats, weights: Floats, totals: Floats, left: Scratch) -> float:
    gain = np.float32(0)
    for value in range(len(totals)):
        residual, weight = left.residuals[value] + residuals[value], left.weights[value] + weights[value]
        left.residuals[value], left.weights[value] = residual, weight
        product, total = weight * (totals[value] - weight), totals[value]
        is_known_on_both_sides = product > np.float32(1e-5) * total * total  # beyond rounding errors
        gain += residual * residual * total / product if is_known_on_both_sides else np.float32(0)
    return float(gain)


@vectorised
def order_labels(histogram: Histogram, bins: Indices, scratch: Scratch) -> None:
    """Labels have no order, so sort them along the direction in which their means differ most.

    With one output value, the best of all subsets is then a cut of this order; with more, a good one is.
    """
    direction, projections = scratch.residuals, scratch.projections
    strongest, most = bins[0], 0.0
    for bin_ in bins:
        projections[bin_] = 0
        strength = dot(histogram.residuals[bin_], histogram.residuals[bin_]) / histogram.masses[bin_]
        if strength > most:
            strongest, most = bin_, strength
    projections[strongest] = 1
    for _ in range(POWER_ITERATIONS):
        direction[:] = 0
        for bin_ in bins:
            add_scaled(direction, histogram.residuals[bin_], projections[bin_])
        length = np.sqrt(dot(direction, direction)) + 1e-30
        for bin_ in bins:
            projections[bin_] = dot(histogram.residuals[bin_], direction) / (length * histogram.masses[bin_])
    _sort_by(projections, bins)


@vectorised
def _sort_by(keys: Floats, bins: Indices) -> None:
    """Insertion sort: a node has few labels."""
    for end in range(1, len(bins)):
        bin_, place = bins[end], end
        while place > 0 and keys[bins[place - 1]] > keys[bin_]:
            bins[place] = bins[place - 1]
            place -= 1
        bins[place] = bin_
