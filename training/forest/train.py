"""The whole recipe: realign, infer what is missing, fit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Doubles, Floats, Longs
from models.errors import InvalidInput
from models.forest.encoding import decode_outputs, encode_inputs, encode_outputs
from models.forest.model import Forest
from models.forest.schema import Schema
from models.forest.sequences import Sequences
from training.forest.fitting import Fitter, Pairs
from training.forest.imitation import dagger, searn
from training.forest.missing import fit_with_missing
from training.forest.options import ForestOptions
from training.forest.shifts import find_shifts, realign, undo_shifts


@dataclass(frozen=True)
class Trained:
    forest: Forest
    shifts: Longs  # by sequence
    targets: Floats  # [N, D] as the last trees saw them

    def repaired_outputs(self, sequences: Sequences) -> Doubles:
        """[N, D] realigned, with inferred values in the gaps. Recorded values keep all their digits."""
        schema = self.forest.schema
        recorded = undo_shifts(sequences.numbers(schema.output_names), sequences.lengths, self.shifts)
        return np.where(np.isnan(recorded), decode_outputs(schema, self.targets), recorded)


def train(
    sequences: Sequences,
    schema: Schema,
    options: ForestOptions,
    threads: int = 1,
    on_tree: Callable[[], object] = lambda: None,
) -> Trained:
    if options.max_shift and len(sequences.lengths) < 2:
        raise InvalidInput("shifts are found by comparing sequences, and there is only one")
    inputs = encode_inputs(schema, sequences, [])
    targets = encode_outputs(schema, sequences.numbers(schema.output_names))
    pairs = Pairs.of(inputs[:, : len(schema.inputs)], targets, sequences.lengths)

    # Repairs are made by plain windows, whatever the method: a model with history would lean on the damaged outputs.
    windows = options.model_copy(update={"method": "windows"}).windows
    fitter = Fitter(schema.model_copy(update={"windows": windows}), options, threads, on_tree)
    shifts = np.zeros_like(sequences.lengths)
    if options.max_shift:
        shifts = find_shifts(fitter, pairs)
        pairs = realign(pairs, shifts)
    if options.method == "windows":
        forest, pairs = fit_with_missing(fitter, pairs)
    else:
        if options.missing_rounds and np.isnan(pairs.targets).any():
            _, pairs = fit_with_missing(fitter, pairs)
        imitate = dagger if options.method.startswith("dagger") else searn
        forest = imitate(replace(fitter, schema=schema), replace(pairs, inputs=inputs))
    return Trained(forest, shifts, pairs.targets)
