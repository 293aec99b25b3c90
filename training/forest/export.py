"""Writing a trained forest as an artifact, with its card."""

from pathlib import Path

from models.arrays import Longs
from models.artifact import CARD, Manifest, write_artifact
from models.forest.model import Forest
from models.forest.storage import write_trees
from models.forest.tables.frames import Frames
from models.forest.tables.writing import csv_line

SHIFTS = "shifts.csv"


def export(forest: Forest, out: Path, manifest: Manifest, compact: bool = False, shifts: str | None = None) -> None:
    """`manifest` tells of the model's origin; its settings are filled in here."""
    manifest = manifest.model_copy(update={"settings": forest.schema.model_dump(mode="json")})
    with write_artifact(out, manifest) as folder:
        write_trees(folder, forest.trees, compact)
        (folder / CARD).write_text(_card(forest, out.name, manifest), encoding="utf-8")
        if shifts is not None:
            (folder / SHIFTS).write_text(shifts, encoding="utf-8")


def shifts_csv(frames: Frames, shifts: Longs) -> str:
    """A sequence that was cut at a gap has a line for each part, told apart by its first frame."""
    rows = frames.first_rows()
    lines = zip(frames.names[rows].cells(), frames.numbers[rows].tolist(), shifts.tolist(), strict=True)
    return "".join(csv_line(cells) + "\n" for cells in [("sequence", "first_frame", "shift"), *lines])


def _card(forest: Forest, name: str, manifest: Manifest) -> str:
    schema = forest.schema
    facts = {
        "Inputs": _code(schema.input_names),
        "Outputs": _code(schema.output_names),
        "Method": f"{schema.method}, {schema.windows.input} frames in and {schema.windows.output} out",
        "Size": f"{len(forest.trees.root)} trees, {len(forest.trees.means):,} leaves",
        "Training data": _code(manifest.training_data),
        "Scores": ", ".join(f"{score} {value:.4g}" for score, value in manifest.scores.items()),
        "Licence": manifest.licence,
    }
    lines = [f"- {title}: {fact}" for title, fact in facts.items() if fact]
    return "\n".join([f"# {name}", "", manifest.description or "A windowed decision forest.", "", *lines, ""])


def _code(names: list[str]) -> str:
    return ", ".join(f"`{' '.join(name.replace('`', ' ').split())}`" for name in names)
