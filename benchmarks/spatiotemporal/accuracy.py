"""Test errors: of the default settings beside scikit-learn, and of each method."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from benchmarks.spatiotemporal import peer
from benchmarks.spatiotemporal.tasks import FEW_TREES, Setup, print_table
from models.forest import plots

METHODS = {
    "windows": {},
    "one frame in, one out": {"input_window": 1, "output_window": 1},
    "dagger": {"method": "dagger"},
    "searn": {"method": "searn"},
    "dagger-windows": {"method": "dagger-windows"},
    "searn-windows": {"method": "searn-windows"},
}


def defaults(setup: Setup) -> None:
    peers = {
        "scikit-learn's tree": DecisionTreeRegressor(min_samples_leaf=peer.MIN_LEAF, random_state=0),
        "Its forest of 20": peer.forest(20, setup.threads),
        "Its ridge regression": Ridge(),
    }
    rows = []
    for task in setup.tasks:
        theirs = [peer.error(task, model.fit(*peer.examples(task))) for model in peers.values()]
        rows.append([task.name, task.error(task.fit(setup.threads).forest), *theirs])
    print_table(["Set", "Defaults", *peers], rows)


def methods(setup: Setup) -> None:
    errors = np.array(
        [
            [task.error(task.fit(setup.threads, trees=FEW_TREES, **settings).forest) for task in setup.tasks]
            for settings in METHODS.values()
        ]
    )
    print_table(
        ["Method", *(task.name for task in setup.tasks)],
        [[name, *row] for name, row in zip(METHODS, errors, strict=True)],
    )
    figure = Figure(figsize=(10, 2.6), layout="constrained")
    for panel, task, column in zip(
        figure.subplots(1, len(setup.tasks), sharey=True), setup.tasks, errors.T, strict=True
    ):
        panel.barh(list(METHODS)[::-1], column[::-1], color=["0.6"] * (len(METHODS) - 1) + ["C0"])
        panel.set(title=task.name, xlabel="test MSE")
    plots.save(figure, setup.plots / "forest-methods.png")
