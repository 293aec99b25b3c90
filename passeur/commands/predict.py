"""`passeur predict`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.forest.notes import Note
from passeur.forest_options import forest_option, table_options, timed_label_options, warn

if TYPE_CHECKING:
    from models.forest.model import Forest
    from models.forest.tables.frames import Dialect


@click.command()
@forest_option
@table_options
@timed_label_options
def command(table: Path, dialect: "Dialect", forest: "Forest", tier: str | None, frame_rate: float | None) -> None:
    """Predict sequences of frames with a forest, as CSV on standard output.

    TABLE holds frames (CSV or a workbook) or timed labels (start, end, label; or a TextGrid).
    """
    from models.forest.tables.reading import read_inputs

    notes: list[Note] = []
    frames = read_inputs(table, forest.schema, dialect, notes, tier, frame_rate)
    predicted = forest.predict(frames.sequences, notes, threads=os.cpu_count() or 1)
    warn(notes)
    for block in frames.to_csv(dialect, {}, forest.schema.output_names, predicted):
        sys.stdout.buffer.write(block.encode())
