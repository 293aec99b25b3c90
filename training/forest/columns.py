"""Describing the training data's columns."""

import math

import numpy as np

from models.errors import InvalidInput, LimitExceeded
from models.forest.schema import MAX_LABELS, InputColumn, OutputColumn, Schema
from models.forest.sequences import Column, Labels, Sequences
from training.forest.options import ForestOptions

LEARNABLE_GAP_SHARE = 0.01  # rarer gaps are too few for the trees to learn from
SIGNIFICANT_DIGITS = 6  # of an output's spread


def describe(sequences: Sequences, inputs: list[str], outputs: list[str], options: ForestOptions) -> Schema:
    return Schema(
        inputs=[describe_input(name, sequences.columns[name]) for name in inputs],
        outputs=describe_outputs(outputs, sequences, options.standardize),
        windows=options.windows,
        method=options.method,
        frame_rate=options.frame_rate,
        training=options.model_dump(),
    )


def describe_input(name: str, column: Column) -> InputColumn:
    values = column.codes if isinstance(column, Labels) else column
    is_gap = np.isnan(values)
    if is_gap.all():
        raise InvalidInput(f"the input column '{name}' has no values")
    labels = [column.names[int(code)] for code in np.unique(values[~is_gap])] if isinstance(column, Labels) else None
    if labels and len(labels) > MAX_LABELS:
        raise LimitExceeded(f"the input column '{name}' has {len(labels)} different labels; the limit is {MAX_LABELS}")
    return InputColumn(name=name, labels=labels, learned_gaps=bool(is_gap.mean() >= LEARNABLE_GAP_SHARE))


def describe_outputs(names: list[str], sequences: Sequences, standardize: bool) -> list[OutputColumn]:
    """Unless standardized, outputs share one scale, so that splits lower the squared error in the users' units."""
    means, spreads = [], []
    for name in names:
        values = np.asarray(sequences.columns[name])
        known = values[~np.isnan(values)]
        if not len(known):
            raise InvalidInput(f"the output column '{name}' has no values")
        means.append(float(known.mean()))
        spreads.append(float(known.std()) if np.ptp(known) else 0.0)
    common = math.sqrt(np.mean(np.square(spreads))) or 1.0
    return [
        OutputColumn(
            name=name,
            mean=mean,
            scale=spread if standardize and spread else common,
            decimals=min(max(SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(spread or abs(mean) / 1e6 or 1)), 0), 100),
        )
        for name, mean, spread in zip(names, means, spreads, strict=True)
    ]
