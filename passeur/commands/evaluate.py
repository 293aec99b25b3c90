"""`passeur evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.forest.notes import Note
from passeur.forest_options import FILE, choose_outputs, columns_option, forest_option, table_options, warn

if TYPE_CHECKING:
    from models.forest.model import Forest
    from models.forest.tables.frames import Dialect


@click.command()
@forest_option
@table_options
@click.option("--plot", type=FILE, help="Draw predicted against true curves (.png, .svg, .pdf).")
@click.option("--sequence", help="The sequence to draw.  [default: the first]")
@columns_option("draw")
def command(
    table: Path, dialect: "Dialect", forest: "Forest", plot: Path | None, sequence: str | None, columns: list[str]
) -> None:
    """Compare a forest's predictions with the true outputs in TABLE, column by column."""
    from tabulate import tabulate

    from models.forest.evaluation import measure, measure_columns
    from models.forest.tables.reading import read_paired

    notes: list[Note] = []
    names = forest.schema.output_names
    frames = read_paired(table, forest.schema, dialect, notes)
    predicted, truth = forest.predict(frames.sequences, notes), frames.sequences.numbers(names)
    warn(notes)
    errors = [*measure_columns(predicted, truth), measure(predicted, truth)]
    report = [(name, *row) for name, row in zip([*names, "all"], errors, strict=True)]
    click.echo(tabulate(report, ["column", "values", "MSE", "RMSE", "MAE", "R²"], floatfmt=".4g", disable_numparse=[0]))
    if plot:
        from models.forest import plots

        sequence, rows = frames.rows_of(sequence)
        shown = choose_outputs(forest, columns, 4)
        curves = (values[frames.places[rows]][:, shown] for values in (predicted, truth))
        plots.save(plots.curves(sequence, frames.numbers[rows], [names[i] for i in shown], *curves), plot)
