"""Growing one multi-output regression tree."""

from typing import NamedTuple

import numpy as np

from models.arrays import Flags, Floats, Indices, Longs
from models.compiling import kernel, leaf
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
    """By node, with room for the largest tree possible. The first fields are as in `Trees`."""

    left: Indices
    feature: Indices
    threshold: Floats
    right_bins: Flags  # [nodes, 1 + labels] the gap's side, then each label's
    size: Indices
    gain: Floats
    means: Floats  # [nodes, M]
    parent: Longs
    depth: Longs
    start: Longs  # of its windows in the sample
    stack: Longs  # the nodes that are yet to be split


def grow_tree(schema: Schema, examples: Examples, options: ForestOptions, seed: int) -> Trees:
    """In a forest, a tree sees a bootstrap sample of the windows, and a share of the features at each split."""
    drawn = examples.centres
    if options.trees > 1:
        drawn = np.random.default_rng(seed).choice(drawn, len(drawn))
    draws = np.bincount(drawn).astype(np.float32)
    centres = np.flatnonzero(draws).astype(np.uint32)
    sample = Sample(centres, draws, np.empty_like(centres))
    growth = _new_growth(schema, nodes=2 * (len(centres) // options.min_leaf) + 1)
    nodes = _grow(examples, sample, _new_search(schema, examples, options), growth, options.max_depth, seed)
    return _finish(Growth._make(array[:nodes] for array in growth))


@kernel
def _grow(examples: Examples, sample: Sample, search: Search, tree: Growth, max_depth: int, seed: int) -> int:
    """Split nodes depth first, while their windows are still in the cache. Returns the number of nodes."""
    np.random.seed(seed)
    tree.size[0], tree.parent[0] = len(sample.centres), len(tree.means) - 1
    tree.means[-1] = 0  # a spare row stands in for the root's parent: targets are centred
    nodes, waiting = 1, 1
    while waiting:
        waiting -= 1
        if _visit(examples, sample, search, tree, tree.stack[waiting], nodes, max_depth):
            tree.stack[waiting], tree.stack[waiting + 1] = nodes + 1, nodes
            nodes, waiting = nodes + 2, waiting + 2
    return nodes


@leaf
def _visit(
    examples: Examples, sample: Sample, search: Search, tree: Growth, index: int, left: int, max_depth: int
) -> bool:
    """Give a node its mean and, if it can be split, its question and the children `left` and `left + 1`."""
    centres, mean = sample.centres[tree.start[index] :][: tree.size[index]], tree.means[index]
    mass = summarise(examples, centres, sample.draws, tree.means[tree.parent[index]], mean, search.node_weights)
    if len(centres) < 2 * search.min_leaf or tree.depth[index] == max_depth:
        return False
    split = best_split(examples, Node(centres, sample.draws, mass, mean, search.node_weights), search)
    if split.gain == 0:
        return False
    tree.gain[index], tree.feature[index], tree.threshold[index] = split
    for bin_ in range(tree.right_bins.shape[1]):
        tree.right_bins[index, bin_] = search.right_bins[bin_]
    _add_children(tree, index, left, _partition(examples, centres, split.feature, search.right_bins, sample.spare))
    return True


@leaf
def _add_children(tree: Growth, parent: int, left: int, on_left: int) -> None:
    right = left + 1
    tree.left[parent] = left
    tree.parent[left] = tree.parent[right] = parent
    tree.depth[left] = tree.depth[right] = tree.depth[parent] + 1
    tree.start[left], tree.size[left] = tree.start[parent], on_left
    tree.start[right], tree.size[right] = tree.start[parent] + on_left, tree.size[parent] - on_left


@leaf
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
        node_weights=_zeros(weights),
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
        parent=np.zeros(nodes, np.int64),
        depth=np.zeros(nodes, np.int64),
        start=np.zeros(nodes, np.int64),
        stack=np.zeros(nodes, np.int64),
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
