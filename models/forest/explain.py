"""Reading the trees: their questions in words, what they rely on, and the way to one prediction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Floats
from models.errors import InvalidInput
from models.forest.descent import goes_right
from models.forest.encoding import decode_outputs, encode_inputs
from models.forest.model import Forest
from models.forest.notes import Note
from models.forest.sequences import Sequences


@dataclass(frozen=True)
class Explainer:
    forest: Forest
    shown: list[int]  # the outputs whose values are given

    def root(self, tree: int) -> int:
        roots = self.forest.trees.root
        if not 1 <= tree <= len(roots):
            raise InvalidInput(f"there is no tree {tree}; this model's trees are numbered from 1 to {len(roots)}")
        return int(roots[tree - 1])

    def children(self, node: int) -> tuple[int, ...]:
        left = int(self.forest.trees.left[node])
        return (left, left + 1) if left else ()

    def feature_name(self, node: int) -> str:
        column, offset = self.forest.schema.column_and_offset(int(self.forest.trees.feature[node]))
        return f"{self.forest.schema.frame_columns[column]}[t{f'{offset:+}' if offset else ''}]"

    def condition(self, node: int, right: bool) -> str:
        """What holds of the windows that go one way."""
        trees, name = self.forest.trees, self.feature_name(node)
        column, threshold = self._column(node), trees.threshold[node]
        inputs = self.forest.schema.inputs
        takes_gaps = trees.gap_goes_right[node] == right and column < len(inputs) and inputs[column].learned_gaps
        or_gap = " or a gap" if takes_gaps else ""
        if np.isinf(threshold):
            return f"{name} is a gap" if trees.gap_goes_right[node] == right else f"{name} is known"
        if not np.isnan(threshold):
            return f"{name} {'>' if right else '<='} {self._number(column, threshold)}{or_gap}"
        labels = list(enumerate(inputs[column].labels or ()))
        here, there = (
            [label for code, label in labels if goes_right(trees, np.uint32(node), np.float32(code)) == side]
            for side in (right, not right)
        )
        test = f"in {{{', '.join(here)}}}" if len(here) <= len(there) else f"not in {{{', '.join(there)}}}"
        return f"{name} {test}{or_gap}"

    def summary(self, node: int) -> str:
        """The node's size, and its mean prediction for the window's centre."""
        trees, schema = self.forest.trees, self.forest.schema
        leaves = [node]
        while any(trees.left[leaves]):
            leaves = [child for parent in leaves for child in self.children(parent) or (parent,)]
        mean = np.average(trees.means[trees.leaf[leaves]], axis=0, weights=trees.size[leaves])
        centre = decode_outputs(schema, mean.reshape(schema.windows.output, -1)[schema.windows.output // 2])
        return f"{trees.size[node]} windows: {self.values(centre)}"

    def values(self, frame: Doubles) -> str:
        return ", ".join(f"{self.forest.schema.outputs[output].name} = {frame[output]:.5g}" for output in self.shown)

    def outline(self, node: int, depth: int, indent: str = "") -> Iterator[str]:
        """The tree below `node`, a line for each branch."""
        for right, child in enumerate(self.children(node) if depth else ()):
            goes_on = depth > 1 and self.children(child)
            ending = "" if goes_on else f"  ->  {self.summary(child)}{' ...' if self.children(child) else ''}"
            yield f"{indent}{'└─' if right else '├─'} {self.condition(node, bool(right))}{ending}"
            yield from self.outline(child, depth - 1, indent + ("   " if right else "│  "))

    def paths(self, sequences: Sequences, frame: int, tree: int, notes: list[Note]) -> Iterator[str]:
        """One tree's answers for each window that holds `frame` of the one sequence, then the forest's prediction."""
        schema = self.forest.schema
        canvas, layout = self.forest.lay_out(encode_inputs(schema, sequences, notes), sequences.lengths)
        self.forest.paint(canvas, layout.centres)  # this also gives a model with history its past
        for offset in reversed(schema.windows.output_offsets):
            if 0 <= frame - offset < len(layout.centres):
                yield f"Window with t = this frame{f' {-offset:+}' if offset else ''}:"
                window = canvas.frames[layout.centres[frame - offset] - schema.windows.margin :].ravel()
                yield from self._path(self.root(tree), window, offset)
        prediction = decode_outputs(schema, canvas.averages(layout.centres[[frame]]))[0]
        yield f"Prediction, the mean over these windows and every tree: {self.values(prediction)}"

    def _path(self, node: int, window: Floats, offset: int) -> Iterator[str]:
        trees, schema = self.forest.trees, self.forest.schema
        while children := self.children(node):
            value = window[trees.feature[node]]
            right = goes_right(trees, np.uint32(node), value)
            yield f"  {self.condition(node, right)}  (it is {self._input_value(self._column(node), value)})"
            node = children[right]
        means = trees.means[trees.leaf[node]].reshape(schema.windows.output, -1)
        said = decode_outputs(schema, means[offset + schema.windows.output // 2])
        yield f"  leaf of {trees.size[node]} windows, for this frame: {self.values(said)}"

    def _column(self, node: int) -> int:
        return self.forest.schema.column_and_offset(int(self.forest.trees.feature[node]))[0]

    def _input_value(self, column: int, value: np.float32) -> str:
        inputs = self.forest.schema.inputs
        if np.isnan(value):
            return "a gap"
        labels = inputs[column].labels if column < len(inputs) else None
        return labels[int(value)] if labels else self._number(column, value)

    def _number(self, column: int, value: np.float32) -> str:
        schema = self.forest.schema
        if column < len(schema.inputs):
            return f"{value:.5g}"
        fed_back = schema.outputs[column - len(schema.inputs)]
        return f"{float(value) * fed_back.scale + fed_back.mean:.5g}"


def importance(forest: Forest) -> tuple[range, Doubles]:
    """The frame offsets, and by column and offset [C, offsets] the share of all gain that its questions brought."""
    schema, trees, windows = forest.schema, forest.trees, forest.schema.windows
    shares = np.repeat(trees.share, np.diff(trees.root, append=len(trees.left)))
    gains = np.bincount(trees.feature, trees.gain * shares, minlength=(2 * windows.margin + 1) * schema.frame_width)
    offsets = range(min(windows.input_offsets.start, -windows.history), windows.input_offsets.stop)
    by_column = gains.reshape(-1, schema.frame_width).T[:, np.array(offsets) + windows.margin]
    return offsets, by_column / (gains.sum() or 1)
