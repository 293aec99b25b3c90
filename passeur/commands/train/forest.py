"""`passeur train forest`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.artifact import Manifest, check_destination
from models.errors import InvalidInput
from models.forest.names import listing
from models.forest.notes import Note
from models.forest.schema import Schema
from passeur.field_options import Command, field_options
from passeur.forest_options import FILE, split_names, table_options, warn
from service.workers.sizing import usable_workers
from training.forest.options import ForestOptions

if TYPE_CHECKING:
    from models.forest.sequences import Sequences
    from models.forest.tables.frames import Dialect


def _columns(name: str, help: str, required: bool = False) -> Callable[[Command], Command]:
    return click.option(name, multiple=True, required=required, metavar="COL,COL", callback=split_names, help=help)


@click.command()
@_columns("--inputs", "Columns to predict from; a pattern such as 'in_*' names several.", required=True)
@_columns("--outputs", "Columns to predict.  [default: all other columns of numbers]")
@_columns("--categorical", "Inputs whose numbers are labels.")
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="The model's folder.")
@click.option("--dev", type=FILE, help="Held-out sequences, scored for the model's card.")
@click.option(
    "--repaired", type=FILE, help="Write the training data, realigned and with its outputs filled in, as CSV."
)
@field_options(ForestOptions)
@click.option("--compact", is_flag=True, help="Store a byte for each value in a leaf: about a quarter of the size.")
@click.option("--description", default="", help="For the model's card.")
@click.option("--licence", help="For the model's card.")
@click.option("--threads", type=click.IntRange(min=1), default=usable_workers, show_default="one a core")
@table_options
def command(
    table: Path,
    dialect: "Dialect",
    inputs: list[str],
    outputs: list[str],
    categorical: list[str],
    out: Path,
    dev: Path | None,
    repaired: Path | None,
    compact: bool,
    description: str,
    licence: str | None,
    threads: int,
    options: ForestOptions,
) -> None:
    """Train a windowed decision forest on the paired sequences in TABLE (CSV or a workbook)."""
    from tqdm import tqdm

    from models.forest.evaluation import measure
    from models.forest.storage import as_compacted
    from models.forest.tables.reading import read_paired, read_training
    from training.forest import export
    from training.forest.columns import describe
    from training.forest.train import train

    check_destination(out)
    _check_repaired(repaired, out, [table, dev])
    notes: list[Note] = []
    frames, inputs, outputs = read_training(table, inputs, outputs, categorical, dialect, notes)
    schema = describe(frames.sequences, inputs, outputs, options)
    held_out = read_paired(dev, schema, dialect, notes).sequences if dev else None
    warn(notes)
    click.echo(_summary(schema, frames.sequences), err=True)

    with tqdm(unit=" trees", disable=None, leave=False) as progress:
        trained = train(frames.sequences, schema, options, threads, progress.update)
    forest = replace(trained.forest, trees=as_compacted(trained.forest.trees)) if compact else trained.forest
    notes.clear()
    errors = measure(forest.predict(held_out, notes), held_out.numbers(outputs)) if held_out else None
    scores = {"dev_mse": errors.mse} if errors and errors.values else {}
    warn(notes)
    manifest = Manifest(
        kind="forest", description=description, licence=licence, settings={}, training_data=[table.name], scores=scores
    )
    shifts = export.shifts_csv(frames, trained.shifts) if options.max_shift else None
    export.export(trained.forest, out, manifest, compact, shifts)

    click.echo(f"Wrote {out}: {len(forest.trees.root)} trees, {len(forest.trees.means):,} leaves.")
    if scores:
        click.echo(f"Mean squared error on {dev}: {scores['dev_mse']:.4g}")
    if shifts:
        click.echo(
            f"Shifted {(trained.shifts != 0).sum()} of {len(trained.shifts)} sequences: see {out / export.SHIFTS}."
        )
    if repaired:
        given = {name: frames.sequences.columns[name] for name in inputs}
        with repaired.open("w", encoding="utf-8", newline="") as file:
            file.writelines(frames.to_csv(dialect, given, outputs, trained.repaired_outputs(frames.sequences)))
        click.echo(f"Wrote {repaired}.")


def _summary(schema: Schema, sequences: "Sequences") -> str:
    import numpy as np

    labelled = f"; read as labels: {listing(schema.label_names)}" if schema.label_names else ""
    values = sequences.numbers(schema.output_names)
    missing = np.isnan(values).mean()
    return (
        f"{len(values):,} frames in {len(sequences.lengths):,} sequences\n"
        f"Inputs ({len(schema.inputs)}): {listing(schema.input_names)}{labelled}\n"
        f"Outputs ({len(schema.outputs)}, {missing:.1%} of their values missing): {listing(schema.output_names)}"
    )


def _check_repaired(repaired: Path | None, out: Path, tables: list[Path | None]) -> None:
    if repaired is None:
        return
    if any(table and table.resolve() == repaired.resolve() for table in tables):
        raise InvalidInput(f"--repaired would overwrite the recorded data in {repaired}; choose another file")
    if repaired.suffix.lower() != ".csv":
        raise InvalidInput(f"--repaired writes CSV, so its name should end with .csv, unlike {repaired}")
    if repaired.resolve().is_relative_to(out.resolve()):
        raise InvalidInput(f"{out} is for the model's own files; write --repaired outside it")
    repaired.parent.mkdir(parents=True, exist_ok=True)
