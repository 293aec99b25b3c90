"""Prediction's kernels: send windows down the trees, and add up the output windows where they overlap."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Indices
from models.compiling import kernel, leaf
from models.forest.canvas import Canvas
from models.forest.trees import Trees

BLOCK_VALUES = 1 << 16  # a block of output windows stays in the cache while every tree adds to it


class Block(NamedTuple):
    """Room for the windows that go down the trees together."""

    windows: Floats  # [B, M]
    starts: Indices  # [B] where each input window begins in the frames laid flat
    nodes: Indices  # [B] the leaf of each in the current tree

    @classmethod
    def of(cls, windows: int, values: int) -> "Block":
        size = max(1, min(windows, BLOCK_VALUES // values))
        return cls(np.empty((size, values), np.float32), np.empty(size, np.uint32), np.empty(size, np.uint32))


class Feedback(NamedTuple):
    """What a model with history takes as its past predictions."""

    is_on: bool
    truth: Floats  # [T, D], read only if it has a share
    truth_share: float


@leaf
def goes_right(trees: Trees, node: np.uint32, value: np.float32) -> bool:
    threshold = trees.threshold[node]
    if not (np.isnan(value) | np.isnan(threshold)):
        return bool(value > threshold)
    if np.isnan(value):
        return bool(trees.gap_goes_right[node])
    label = np.uint32(value)
    return bool(trees.right_labels[node, label >> np.uint32(3)] >> (label & np.uint32(7)) & 1)


@kernel
def paint(trees: Trees, canvas: Canvas, centres: Indices, margin: int, block: Block, feedback: Feedback) -> None:
    for first in range(0, len(centres), len(block.nodes)):
        _paint_block(trees, canvas, centres[first : first + len(block.nodes)], margin, block, feedback)


@leaf
def _paint_block(trees: Trees, canvas: Canvas, centres: Indices, margin: int, block: Block, feedback: Feedback) -> None:
    for index, centre in enumerate(centres):
        block.starts[index] = (centre - margin) * canvas.frames.shape[1]
    _predict_windows(trees, canvas.frames, block, len(centres))
    for index, centre in enumerate(centres):
        _add_window(canvas, centre, block.windows[index])
    if feedback.is_on:
        _feed_back(canvas, centres[0], feedback.truth[centres[0]], feedback.truth_share)


@leaf
def _predict_windows(trees: Trees, frames: Floats, block: Block, count: int) -> None:
    """Each window's leaves, averaged over the trees."""
    block.windows[:count] = 0
    for tree in range(len(trees.root)):
        _find_leaves(trees, trees.root[tree], frames, block, count)
        share = trees.share[tree]
        for index in range(count):
            window, mean = block.windows[index], trees.means[trees.leaf[block.nodes[index]]]
            for value in range(len(window)):
                window[value] += share * mean[value]


@leaf
def _find_leaves(trees: Trees, root: np.uint32, frames: Floats, block: Block, count: int) -> None:
    """Four windows descend abreast: the processor overlaps their loads, and has no left or right to guess."""
    starts, left = block.starts, trees.left
    for i in range(0, count, 4):
        j, k, m = min(i + 1, count - 1), min(i + 2, count - 1), min(i + 3, count - 1)
        a = b = c = d = root
        while left[a] | left[b] | left[c] | left[d]:
            a = _step(trees, a, frames, starts[i])
            b = _step(trees, b, frames, starts[j])
            c = _step(trees, c, frames, starts[k])
            d = _step(trees, d, frames, starts[m])
        block.nodes[i], block.nodes[j], block.nodes[k], block.nodes[m] = a, b, c, d


@leaf
def _step(trees: Trees, node: np.uint32, frames: Floats, start: int) -> np.uint32:
    """To a child. Children come after their parent, and a leaf's `left` is 0, so a leaf stays where it is."""
    child = trees.left[node] + np.uint32(goes_right(trees, node, frames.flat[start + trees.feature[node]]))
    return np.uint32(max(child, node))


@leaf
def _add_window(canvas: Canvas, centre: int, window: Floats) -> None:
    outputs = canvas.sums.shape[1]
    width = len(window) // outputs
    for frame in range(width):
        place = centre - width // 2 + frame
        sums, predicted = canvas.sums[place], window[frame * outputs :]
        for output in range(outputs):
            sums[output] += predicted[output]
        canvas.counts[place] += 1


@leaf
def _feed_back(canvas: Canvas, centre: int, truth: Floats, share: float) -> None:
    """Write the frame's prediction so far beside its inputs, where the next windows will read it."""
    history = canvas.frames[centre, -len(truth) :]
    for output in range(len(truth)):
        predicted = canvas.sums[centre, output] / canvas.counts[centre]
        is_mixed = share > 0 and not np.isnan(truth[output])
        history[output] = share * truth[output] + (1 - share) * predicted if is_mixed else predicted
