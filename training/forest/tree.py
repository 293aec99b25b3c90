"""Growing one multi-output regression tree."""

from typing import NamedTuple

import numpy as np

from models.forest.arrays import Flags, Floats, Indices, Integers
from models.forest.compiling import inlined, kernel
from models.forest.schema import Schema
from models.forest.trees import Trees
from training.forest.cuts import Scratch
from training.forest.examples import GAP, NUMBER_BINS, Examples
from training.forest.histogram import Histogram, Node, bin_of, summarise
from training.forest.options import ForestOptions
from training.forest.splits import Search, best_split


class Sample(NamedTuple):
    """The windows that a tree learns from."""

    centres: Indices  # rearranged as the tree grows, so that each node's windows lie together
    draws: Floats  # [T] by centre
    spare: Indices  # room for the rearranging


class Growth(NamedTuple):
    """By node, with room for the largest tree possible. The fields are those of `Trees`."""

    left: Indices
    feature: Indices
    threshold: Floats
    right_bins: Flags  # [nodes, 1 + labels] the gap's side, then each label's
    size: Indices
    gain: Floats
    means: Floats  # [nodes, M]


def grow_tree(schema: Schema, examples: Examples, options: ForestOptions, seed: int) -> Trees:
    """In a forest, a tree sees a bootstrap sample of the windows, and a share of the features at each split."""
    is_alone = options.trees == 1
    centres = (
        examples.centres if is_alone else np.random.default_rng(seed).choice(examples.centres, len(examples.centres))
    )
    draws = np.bincount(centres).astype(np.float32)
    centres = np.flatnonzero(draws).astype(np.uint32)
    search = _new_search(schema, examples, options)
    growth = _new_growth(schema, nodes=2 * (len(centres) // options.min_leaf) + 1)
    pending = np.empty((options.max_depth + 2, 4), dtype=np.int64)
    weights = np.empty_like(search.scratch.weights)
    nodes = _grow(
        examples,
        Sample(centres, draws, np.empty_like(centres)),
        search,
        growth,
        pending,
        weights,
        options.max_depth,
        seed,
    )
    return _finish(Growth._make(array[:nodes] for array in growth))


@kernel
def _grow(
    examples: Examples,
    sample: Sample,
    search: Search,
    tree: Growth,
    pending: Integers,
    weights: Floats,
    max_depth: int,
    seed: int,
) -> int:
    """Split nodes depth first, while their windows are still in the cache. Returns the number of nodes."""
    np.random.seed(seed)
    tree.size[0] = len(sample.centres)
    tree.means[-1] = 0  # the root's prior: targets are centred
    nodes, waiting = 1, _push(pending, 0, 0, len(tree.means) - 1, 0, 0)
    while waiting:
        waiting -= 1
        index, parent, start, depth = pending[waiting]
        centres = sample.centres[start : start + tree.size[index]]
        mass = summarise(examples, centres, sample.draws, tree.means[parent], tree.means[index], weights)
        if len(centres) < 2 * search.min_leaf or depth == max_depth:
            continue
        split = best_split(examples, Node(centres, sample.draws, mass, tree.means[index], weights), search)
        if split.gain == 0:
            continue
        tree.gain[index], tree.feature[index], tree.threshold[index] = split
        for bin_ in range(tree.right_bins.shape[1]):
            tree.right_bins[index, bin_] = search.right_bins[bin_]
        on_left = _partition(examples, centres, split.feature, search.right_bins, sample.spare)
        tree.left[index], tree.size[nodes], tree.size[nodes + 1] = nodes, on_left, len(centres) - on_left
        waiting = _push(pending, waiting, nodes + 1, index, start + on_left, depth + 1)
        waiting = _push(pending, waiting, nodes, index, start, depth + 1)
        nodes += 2
    return nodes


@inlined
def _push(pending: Integers, waiting: int, node: int, parent: int, start: int, depth: int) -> int:
    pending[waiting, 0], pending[waiting, 1], pending[waiting, 2], pending[waiting, 3] = node, parent, start, depth
    return waiting + 1


@inlined
def _partition(examples: Examples, centres: Indices, feature: int, right_bins: Flags, spare: Indices) -> int:
    """Put the windows that go left first, and count them. Each side stays in order, so memory is read forwards."""
    on_left, on_right = 0, 0
    for centre in centres:
        centres[on_left], spare[on_right] = centre, centre  # written on both sides, kept on one: no branch
        goes_right = int(right_bins[bin_of(examples, centre, feature)])
        on_left, on_right = on_left + 1 - goes_right, on_right + goes_right
    for index in range(on_right):
        centres[on_left + index] = spare[index]
    return on_left


def _new_search(schema: Schema, examples: Examples, options: ForestOptions) -> Search:
    features = np.array(schema.features())
    bins = 1 + max(NUMBER_BINS, schema.most_labels)
    values = examples.outputs * examples.output_window
    weights = values if len(examples.weights) else 0
    return Search(
        features=features,
        features_per_split=options.features_per_split(len(features)),
        min_leaf=options.min_leaf,
        histogram=Histogram(np.zeros(bins, np.uint32), _zeros(bins), _zeros(bins, values), _zeros(bins, weights)),
        scratch=Scratch(_zeros(values), _zeros(weights), _zeros(bins)),
        order=np.empty(bins, np.uint32),
        right_bins=np.empty(bins, np.bool_),
    )


def _new_growth(schema: Schema, nodes: int) -> Growth:
    return Growth(
        left=np.zeros(nodes, np.uint32),
        feature=np.zeros(nodes, np.uint32),
        threshold=_zeros(nodes),
        right_bins=np.zeros((nodes, 1 + schema.most_labels), np.bool_),
        size=np.zeros(nodes, np.uint32),
        gain=_zeros(nodes),
        means=np.empty((nodes + 1, len(schema.outputs) * schema.windows.output), np.float32),
    )


def _zeros(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)


def _finish(tree: Growth) -> Trees:
    is_leaf = tree.left == 0
    by_label = np.isnan(tree.threshold)
    return Trees(
        root=np.zeros(1, np.uint32),
        share=np.ones(1, np.float32),
        left=tree.left,
        feature=tree.feature,
        threshold=np.where(is_leaf, np.float32(np.inf), tree.threshold),
        right_labels=np.packbits(tree.right_bins[:, GAP + 1 :] & by_label[:, None], axis=1, bitorder="little"),
        gap_goes_right=tree.right_bins[:, GAP].copy(),
        leaf=np.where(is_leaf, np.cumsum(is_leaf) - 1, 0).astype(np.uint32),
        size=tree.size,
        gain=tree.gain,
        means=tree.means[is_leaf],
    )
