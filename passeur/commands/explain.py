"""`passeur explain tree`, `importance` and `path`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.forest.notes import Note
from passeur.forest_options import (
    FILE,
    choose_outputs,
    columns_option,
    forest_option,
    table_options,
    timed_label_options,
    warn,
)

if TYPE_CHECKING:
    from models.forest.model import Forest
    from models.forest.tables.frames import Dialect

tree_option = click.option("--tree", "number", default=1, help="Which of the forest's trees.")
plot_option = click.option("--plot", type=FILE, help="Draw it too (.png, .svg, .pdf).")


@click.group()
def command() -> None:
    """Read a forest's trees."""


@command.command()
@forest_option
@tree_option
@click.option("--depth", type=click.IntRange(min=1), default=3, help="Levels of questions to show.")
@columns_option("show")
@plot_option
def tree(forest: "Forest", number: int, depth: int, columns: list[str], plot: Path | None) -> None:
    """Print a tree's questions; t is the frame at the centre of a window."""
    from models.forest.explain import Explainer

    explainer = Explainer(forest, choose_outputs(forest, columns, 2))
    root = explainer.root(number)
    click.echo("\n".join([explainer.summary(root), *explainer.outline(root, depth)]))
    if plot:
        from models.forest import plots

        plots.save(plots.tree_diagram(explainer, root, depth), plot)


@command.command()
@forest_option
@plot_option
def importance(forest: "Forest", plot: Path | None) -> None:
    """Print how much of the error's fall each column brought at each frame offset, in percent."""
    from tabulate import tabulate

    from models.forest import explain

    names = forest.schema.frame_columns
    offsets, shares = explain.importance(forest)
    ranked = [(names[column], shares[column]) for column in (-shares.sum(axis=1)).argsort()]
    rows = [[name, 100 * row.sum(), *100 * row] for name, row in [*ranked, ("all", shares.sum(axis=0))]]
    click.echo(
        tabulate(rows, ["column", "all", *(f"t{offset:+}" for offset in offsets)], floatfmt=".1f", disable_numparse=[0])
    )
    if plot:
        from models.forest import plots

        plots.save(plots.importance_map(names, offsets, shares), plot)


@command.command()
@forest_option
@table_options
@timed_label_options
@click.option("--sequence", help="The frame's sequence.  [default: the first]")
@click.option("--frame", type=int, required=True, help="The frame's number.")
@tree_option
@columns_option("show")
def path(
    table: Path,
    dialect: "Dialect",
    forest: "Forest",
    tier: str | None,
    frame_rate: float | None,
    sequence: str | None,
    frame: int,
    number: int,
    columns: list[str],
) -> None:
    """Print the questions behind the prediction for one frame of TABLE."""
    from models.forest.explain import Explainer
    from models.forest.tables.reading import read_inputs

    notes: list[Note] = []
    alone, index = read_inputs(table, forest.schema, dialect, notes, tier, frame_rate).locate(sequence, frame)
    lines = list(Explainer(forest, choose_outputs(forest, columns, 2)).paths(alone, index, number, notes))
    warn(notes)
    click.echo("\n".join(lines))
