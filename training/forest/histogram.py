"""Sums over a node's windows: its mean output window, and its residuals by the bin of one feature."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Indices
from models.compiling import vectorised
from training.forest.examples import Examples


class Node(NamedTuple):
    """The windows that reach a node."""

    centres: Indices
    draws: Floats  # [T] by centre: how many times the bootstrap drew the window
    mass: float  # all their draws
    mean: Floats  # [M]
    weights: Floats  # [M] summed by value; empty, like all `weights` here, if no value has a weight of its own


class Histogram(NamedTuple):
    """By bin. All zero between uses."""

    sizes: Indices  # windows
    masses: Floats  # their draws
    residuals: Floats  # [bins, M] weighted sums of target - the node's mean
    weights: Floats  # [bins, M]


@vectorised
def add_window(examples: Examples, centre: int, draws: float, mean: Floats, residuals: Floats, weights: Floats) -> None:
    start = (centre - examples.output_window // 2) * examples.outputs
    targets = examples.targets[start:]
    if len(weights) == 0:
        for value in range(len(mean)):
            residuals[value] += draws * (targets[value] - mean[value])
    else:
        own_weights = examples.weights[start:]
        for value in range(len(mean)):
            weight = draws * own_weights[value]
            residuals[value] += weight * (targets[value] - mean[value])
            weights[value] += weight


@vectorised
def summarise(
    examples: Examples, centres: Indices, draws: Floats, prior: Floats, mean: Floats, weights: Floats
) -> float:
    """Fill in `mean` and `weights`; return the mass. A value that no window knows keeps the parent's, `prior`."""
    mean[:] = 0
    weights[:] = 0
    mass = 0.0
    for centre in centres:
        add_window(examples, centre, draws[centre], prior, mean, weights)
        mass += draws[centre]
    for value in range(len(mean)):
        weight = weights[value] if len(weights) else np.float32(mass)
        mean[value] = prior[value] + (mean[value] / weight if weight > 0 else np.float32(0))
    return mass


@vectorised
def bin_of(examples: Examples, centre: int, feature: int) -> np.uint16:
    bin_: np.uint16 = examples.bins[np.uint64((centre - examples.margin) * len(examples.by_label) + feature)]
    return bin_


@vectorised
def fill(histogram: Histogram, examples: Examples, node: Node, feature: int, room: Indices) -> int:
    """Add the node's windows. List the bins in use, ascending, in `room`, and return their number."""
    lowest, highest = len(room), 0
    for centre in node.centres:
        bin_, draws = bin_of(examples, centre, feature), node.draws[centre]
        histogram.sizes[bin_] += 1
        histogram.masses[bin_] += draws
        add_window(examples, centre, draws, node.mean, histogram.residuals[bin_], histogram.weights[bin_])
        lowest, highest = min(lowest, int(bin_)), max(highest, int(bin_))
    used = 0
    for candidate in range(lowest, highest + 1):
        room[np.uint32(used)] = candidate
        used += histogram.sizes[np.uint32(candidate)] > 0
    return used


@vectorised
def clear(histogram: Histogram, bins: Indices) -> None:
    for bin_ in bins:
        histogram.sizes[bin_], histogram.masses[bin_] = 0, 0
        histogram.residuals[bin_] = 0
        histogram.weights[bin_] = 0
