"""A task as scikit-learn takes it: a matrix of one-hot input windows, and one of output windows."""

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.ensemble import RandomForestRegressor

from benchmarks.spatiotemporal.tasks import Task
from models.arrays import Doubles, Longs
from models.forest.evaluation import measure
from models.forest.layout import Layout
from models.forest.schema import Windows
from models.forest.sequences import Labels, Sequences

MIN_LEAF, FEATURE_SHARE, WINDOWS = 10, 0.33, Windows()


def forest(trees: int, threads: int) -> RandomForestRegressor:
    return RandomForestRegressor(
        trees, min_samples_leaf=MIN_LEAF, max_features=FEATURE_SHARE, n_jobs=threads, random_state=0
    )


def examples(task: Task) -> tuple[Doubles, Doubles]:
    return input_windows(task, task.train), _windows(task.targets, task.train.lengths, WINDOWS.output_offsets)


def error(task: Task, fitted: RegressorMixin) -> float:
    """On the test set, with overlapping windows averaged as Passeur's are."""
    blended = _blend(fitted.predict(input_windows(task, task.test)), task.test.lengths)
    return measure(blended, task.test.numbers(task.outputs)).mse


def input_windows(task: Task, sequences: Sequences) -> Doubles:
    columns = []
    for name in task.inputs:
        column, trained = sequences.columns[name], task.train.columns[name]
        is_label = isinstance(column, Labels) and isinstance(trained, Labels)
        columns.append(np.array(column.cells())[:, None] == np.array(trained.names) if is_label else column[:, None])
    return _windows(np.hstack(columns).astype(np.float32), sequences.lengths, WINDOWS.input_offsets)


def _windows(frames: Doubles, lengths: Longs, offsets: range) -> Doubles:
    layout = Layout.of(lengths, WINDOWS.margin)
    return frames[layout.sources[layout.centres[:, None] + np.array(offsets)]].reshape(len(frames), -1)


def _blend(windows: Doubles, lengths: Longs) -> Doubles:
    layout, windows = Layout.of(lengths, WINDOWS.margin), windows.reshape(len(windows), WINDOWS.output, -1)
    sums, counts = np.zeros((len(layout.sources), windows.shape[2])), np.zeros((len(layout.sources), 1))
    for index, offset in enumerate(WINDOWS.output_offsets):
        places = layout.centres.astype(np.int64) + offset
        sums[places] += windows[:, index]
        counts[places] += 1
    return sums[layout.centres] / counts[layout.centres]
