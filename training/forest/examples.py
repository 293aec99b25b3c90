"""Training windows, in the form that the tree kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import Doubles, Flags, Floats, Indices
from models.forest.schema import Schema

GAP = 0  # the bin of a missing input
NUMBER_BINS = 255


class Examples(NamedTuple):
    """Frames with margins, laid flat. A window is known by the place of its centre."""

    bins: NDArray[np.uint16]  # [T * C] each input's bin: 1 + its label's index, or 1 + the edges below its number
    edges: Floats  # [C, NUMBER_BINS + 1] bin b holds the numbers above edge b - 1, up to edge b
    by_label: Flags  # [C]
    targets: Floats  # [T * D], 0 where missing
    weights: Floats  # [T * D], or empty if every value has weight 1, which halves the work
    centres: Indices  # [N]
    margin: int
    outputs: int  # D
    output_window: int


def make_examples(schema: Schema, frames: Floats, targets: Floats, weights: Floats, centres: Indices) -> Examples:
    """From `frames` [T, C], and `targets` and their `weights` [T, D]."""
    by_label = np.zeros(schema.frame_width, dtype=np.bool_)
    by_label[: len(schema.inputs)] = [column.labels is not None for column in schema.inputs]
    bins = np.empty(frames.shape, dtype=np.uint16)
    edges = np.full((schema.frame_width, NUMBER_BINS + 1), np.inf, dtype=np.float32)
    edges[:, GAP] = -np.inf
    for column, values in enumerate(frames.T):
        if not by_label[column]:
            inner = _choose_edges(values[centres])
            edges[column, 1 : len(inner) + 1] = inner
        ranks = values if by_label[column] else np.searchsorted(inner, values)
        bins[:, column] = np.where(np.isnan(values), GAP, ranks + 1)
    is_complete = bool((weights == 1).all())
    return Examples(
        bins=bins.ravel(),
        edges=edges,
        by_label=by_label,
        targets=(targets if is_complete else np.where(weights > 0, targets, np.float32(0))).ravel(),
        weights=np.empty(0, np.float32) if is_complete else weights.ravel(),
        centres=centres,
        margin=schema.windows.margin,
        outputs=len(schema.outputs),
        output_window=schema.windows.output,
    )


def _choose_edges(values: Floats) -> Floats:
    """The thresholds that splits choose from, each halfway between two neighbouring values."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    middle = distinct[:-1] + np.diff(distinct) / 2
    halfway: Floats = np.where(middle < distinct[1:], middle, distinct[:-1])  # never rounded up to the next
    if len(distinct) <= NUMBER_BINS:
        return halfway
    # Half by rank and half by value: quantiles alone would lump together the rare, large values of a tail.
    progress: Doubles = np.cumsum(counts)[:-1] / counts.sum() + (halfway - halfway[0]) / (halfway[-1] - halfway[0])
    chosen = np.searchsorted(progress, np.linspace(0, progress[-1], NUMBER_BINS + 1)[1:-1])
    return np.unique(halfway[chosen])
