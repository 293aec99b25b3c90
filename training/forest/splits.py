"""Choosing a node's question."""

from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Indices, Longs
from models.compiling import leaf
from training.forest.cuts import Scratch, best_cut, order_labels
from training.forest.examples import GAP, Examples
from training.forest.histogram import Histogram, Node, clear, fill

MIN_GAIN = 1e-12  # by window; targets have variance 1, so less than this is rounding


class Search(NamedTuple):
    """The rules of the search for a split, and room for it."""

    features: Longs
    features_per_split: int
    min_leaf: int
    histogram: Histogram
    scratch: Scratch
    node_weights: Floats
    order: Indices  # [bins]
    right_bins: Flags  # [bins] the best split so far


class Split(NamedTuple):
    gain: float  # 0 if there is none
    feature: int
    threshold: float


@leaf
def best_split(examples: Examples, node: Node, search: Search) -> Split:
    """Try features in random order: the set number, and more while none of them splits. Fills `right_bins`."""
    best, features = Split(0.0, 0, 0.0), search.features
    for tried in range(len(features)):
        if tried >= search.features_per_split and best.gain > 0:
            break
        drawn = tried + int(np.random.random() * (len(features) - tried))
        features[tried], features[drawn] = features[drawn], features[tried]
        feature = features[tried]
        bins = search.order[: fill(search.histogram, examples, node, feature, search.order)]
        by_label = examples.by_label[feature % len(examples.by_label)]
        if by_label and len(bins) > 2:
            order_labels(search.histogram, bins, search.scratch)
        best = _improve(best, examples, node, feature, bins, search)
        if not by_label and bins[0] == GAP:  # gaps went with the low numbers; now try them with the high ones
            for index in range(1, len(bins)):
                bins[index - 1] = bins[index]
            bins[-1] = GAP
            best = _improve(best, examples, node, feature, bins, search)
        clear(search.histogram, bins)
    return best


@leaf
def _improve(best: Split, examples: Examples, node: Node, feature: int, bins: Indices, search: Search) -> Split:
    gain, count = best_cut(search.histogram, bins, node, search.min_leaf, search.scratch)
    if gain <= max(best.gain, MIN_GAIN * node.mass):
        return best
    left_size = 0
    for bin_ in bins[:count]:
        left_size += search.histogram.sizes[bin_]
    search.right_bins[:] = 2 * left_size < len(node.centres)  # labels and gaps not met here follow the majority
    for index, bin_ in enumerate(bins):
        search.right_bins[bin_] = index >= count
    column = feature % len(examples.by_label)
    threshold = np.nan if examples.by_label[column] else _threshold(examples, column, bins[count - 1], bins[count])
    return Split(gain, feature, threshold)


@leaf
def _threshold(examples: Examples, column: int, last_left: int, first_right: int) -> float:
    """In the middle of the empty bins between the two sides. Infinite if one side has only the gaps."""
    if last_left == GAP:
        return -np.inf
    if first_right == GAP:
        return np.inf
    return (float(examples.edges[column, last_left]) + float(examples.edges[column, first_right - 1])) / 2
