"""Damage the training data, and measure the error on the intact test data."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from benchmarks.spatiotemporal.tasks import FEW_TREES, Setup, Task, print_table
from models.forest import plots
from training.forest.shifts import shifted_frames

MAX_SHIFT = 3


def missing_values(setup: Setup) -> None:
    shares = [0, 0.2, 0.4, 0.6, 0.8]
    series = ["No repair (column means)", "Weight 0", "Inferred"]
    results = [[_with_missing(task, share, setup.threads) for share in shares] for task in setup.tasks]
    _report(setup, "missing", "values removed", shares, series, ["MSE of the inferred values"], results)


def shifted_sequences(setup: Setup) -> None:
    shares = [0, 0.25, 0.5, 0.75, 1]
    results = [[_with_shifts(task, share, setup.threads) for share in shares] for task in setup.tasks]
    further = ["Shifted: found exactly", "Within a frame", "Others: left alone"]
    _report(setup, "shifts", "sequences shifted", shares, ["No repair", "Realigned"], further, results)


def _with_missing(task: Task, share: float, threads: int) -> list[object]:
    truth = task.targets
    is_removed = np.random.default_rng(0).random(truth.shape) < share
    holed = np.where(is_removed, np.nan, truth)
    damaged = task.with_targets(holed)
    filled = task.with_targets(np.where(is_removed, np.nanmean(holed, axis=0), truth)).fit(threads, trees=FEW_TREES)
    ignored, inferred = damaged.fit(threads, trees=FEW_TREES, missing_rounds=0), damaged.fit(threads, trees=FEW_TREES)
    misses = (inferred.repaired_outputs(damaged.train) - truth)[is_removed]
    return [*(task.error(each.forest) for each in (filled, ignored, inferred)), np.mean(misses**2) if share else ""]


def _with_shifts(task: Task, share: float, threads: int) -> list[object]:
    random, lengths = np.random.default_rng(0), task.train.lengths
    is_shifted = random.permutation(len(lengths)) < round(share * len(lengths))
    shifts = is_shifted * random.choice([-1, 1], len(lengths)) * random.integers(1, MAX_SHIFT + 1, len(lengths))
    damaged = task.with_targets(task.targets[shifted_frames(lengths, -shifts)[0]])
    plain, realigned = damaged.fit(threads, trees=FEW_TREES), damaged.fit(threads, trees=FEW_TREES, max_shift=MAX_SHIFT)
    misses = np.abs(realigned.shifts - shifts)
    hits = (misses[is_shifted] == 0, misses[is_shifted] <= 1, misses[~is_shifted] == 0)
    return [
        task.error(plain.forest),
        task.error(realigned.forest),
        *(f"{h.sum()} of {len(h)}" if len(h) else "" for h in hits),
    ]


def _report(
    setup: Setup,
    name: str,
    damage: str,
    shares: Sequence[float],
    series: list[str],
    further: list[str],
    results: list[list[list[object]]],
) -> None:
    rows = []
    figure = Figure(figsize=(10, 3), layout="constrained")
    panels = figure.subplots(1, len(setup.tasks))
    for panel, task, by_share in zip(panels, setup.tasks, results, strict=True):
        rows += [[task.name, f"{share:.0%}", *row] for share, row in zip(shares, by_share, strict=True)]
        panel.plot(100 * np.array(shares), [row[: len(series)] for row in by_share], "o-", markersize=4, label=series)
        panel.set(title=task.name, xlabel=f"% of {damage}")
    panels[0].set_ylabel("test MSE")
    panels[0].legend(frameon=False)
    print_table(["Set", damage.capitalize(), *series, *further], rows)
    plots.save(figure, setup.plots / f"forest-{name}.png")
