"""What the commands on sequences of frames share."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from models.catalog import Catalog
from models.forest.notes import Note
from passeur.catalog_options import models_option
from passeur.field_options import Command

if TYPE_CHECKING:
    from models.forest.model import Forest

FILE = click.Path(path_type=Path, dir_okay=False)


def split_names(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    """Of an option that takes `A,B` and may be repeated."""
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def table_options(command: Command) -> Command:
    """Gives the command `table` and its `dialect`."""

    @click.argument("table", type=click.Path(path_type=Path, exists=True, dir_okay=False, allow_dash=True))
    @click.option("--sequence-column", default="sequence", metavar="COL", help="The column that names sequences.")
    @click.option("--frame-column", default="frame", metavar="COL", help="The column that numbers frames.")
    @click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the table leaves it in doubt.")
    @click.option("--sheet", help="The sheet of a workbook, if several hold frames.")
    @functools.wraps(command)
    def with_dialect(
        sequence_column: str, frame_column: str, decimal: str | None, sheet: str | None, **rest: Any
    ) -> None:
        from models.forest.tables.frames import Dialect

        command(dialect=Dialect(sequence_column, frame_column, decimal, sheet), **rest)

    return with_dialect


def forest_option(command: Command) -> Command:
    """Gives the command its loaded `forest`."""

    @click.option("--model", required=True, metavar="NAME|DIR", help="A forest, such as the bundled lips.")
    @models_option
    @functools.wraps(command)
    def with_forest(model: str, folders: tuple[Path, ...], **rest: Any) -> None:
        artifact = Catalog(folders).named_or_at(model)
        from models.forest.loading import load

        command(forest=load(artifact), **rest)

    return with_forest


def timed_label_options(command: Command) -> Command:
    tier = click.option("--tier", help="Of timed labels that have several.  [default: phones]")
    rate = click.option("--frame-rate", type=float, help="Frames a second, for timed labels.  [default: the model's]")
    return tier(rate(command))


def columns_option(what: str) -> Callable[[Command], Command]:
    return click.option(
        "--columns",
        multiple=True,
        metavar="COL,COL",
        callback=split_names,
        help=f"The outputs to {what}.  [default: those that vary most]",
    )


def choose_outputs(forest: "Forest", names: list[str], count: int) -> list[int]:
    """Those named or else the `count` that vary most among the leaves."""
    from models.forest.names import require_columns

    if names:
        return require_columns(names, forest.schema.output_names, "the model's output")
    spreads = forest.trees.means[:10_000].reshape(-1, len(forest.schema.outputs)).std(axis=0)
    return sorted((-spreads).argsort()[:count].tolist())


def warn(notes: Iterable[Note]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(f"Warning: {note.message}", err=True)
