"""Regression trees as flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Bits, Flags, Floats, Indices


class Trees(NamedTuple):
    """Any number of trees. A node asks about one feature; its children are `left` and `left + 1`."""

    # By tree
    root: Indices
    share: Floats  # of the prediction; they add up to 1
    # By node
    left: Indices  # 0 at a leaf
    feature: Indices  # see `Schema.feature`
    threshold: Floats  # a greater number goes right; NaN if the feature is a label; infinite at a leaf
    right_labels: Bits  # [nodes, bytes] a bit for each label that goes right, lowest bit first
    gap_goes_right: Flags
    leaf: Indices  # at a leaf, its row of `means`
    size: Indices  # training windows that came here
    gain: Floats  # squared error that the split removed
    # By leaf
    means: Floats  # [leaves, M] an output window, frame after frame


def join(forests: Sequence[Trees], shares: Sequence[float]) -> Trees:
    """One forest that predicts the weighted mean of several."""
    parts, nodes, leaves = [], 0, 0
    for trees, share in zip(forests, shares, strict=True):
        parts.append(
            trees._replace(
                root=trees.root + np.uint32(nodes),
                share=trees.share * np.float32(share / sum(shares)),
                left=np.where(trees.left > 0, trees.left + np.uint32(nodes), trees.left),
                leaf=trees.leaf + np.uint32(leaves),
            )
        )
        nodes, leaves = nodes + len(trees.left), leaves + len(trees.means)
    return Trees(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
