"""A trained forest."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Floats, Indices, Longs
from models.forest import descent
from models.forest.canvas import Canvas
from models.forest.encoding import decode_outputs, encode_inputs
from models.forest.layout import Batch, Layout, batches
from models.forest.notes import Note
from models.forest.schema import Schema
from models.forest.sequences import Sequences
from models.forest.trees import Trees

BATCH_FRAMES = 4096  # whose sums stay in the cache


@dataclass(frozen=True)
class Forest:
    schema: Schema
    trees: Trees

    def predict(self, sequences: Sequences, notes: list[Note], threads: int = 1) -> Doubles:
        """[N, D]. What the user should know about the input, such as unseen labels, is added to `notes`."""
        inputs = encode_inputs(self.schema, sequences, notes)
        predicted = np.empty((len(inputs), len(self.schema.outputs)))

        def predict_batch(batch: Batch) -> None:
            encoded = self.predict_encoded(inputs[batch.frames], batch.lengths)
            predicted[batch.frames] = decode_outputs(self.schema, encoded)

        work = list(batches(sequences.lengths, BATCH_FRAMES))
        with ThreadPoolExecutor(threads) as pool:  # it starts no thread until it is used
            list(pool.map(predict_batch, work) if min(threads, len(work)) > 1 else map(predict_batch, work))
        return predicted

    def predict_encoded(self, inputs: Floats, lengths: Longs) -> Floats:
        """[N, C] -> [N, D]: each frame is the mean of the output windows that hold it."""
        canvas, layout = self.lay_out(inputs, lengths)
        self.paint(canvas, layout.centres)
        return canvas.averages(layout.centres)

    def lay_out(self, inputs: Floats, lengths: Longs) -> tuple[Canvas, Layout]:
        layout = Layout.of(lengths, self.schema.windows.margin)
        return Canvas.over(layout.spread(inputs), len(self.schema.outputs)), layout

    def paint(self, canvas: Canvas, centres: Indices, truth: Floats | None = None, truth_share: float = 0) -> None:
        """Add the window predicted at each of `centres`, in order.

        A model with history feeds its predictions back, mixed in training with a share of the `truth` [T, D].
        """
        windows = self.schema.windows
        feedback = descent.Feedback(windows.history > 0, canvas.sums if truth is None else truth, float(truth_share))
        # With history a window needs the prediction before it, so windows go one at a time.
        block = descent.Block.of(1 if windows.history else len(centres), self.trees.means.shape[1])
        descent.paint(self.trees, canvas, centres, windows.margin, block, feedback)
