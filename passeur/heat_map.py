"""Draws alignments, as in figure 3 of Bahdanau et al. (2015)."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from models.errors import InvalidInput, Unsupported
from service.text.report import SentenceAlignment

MAX_SENTENCES = 12
_CELL_INCHES, _LABEL_INCHES, _LABEL_CHARACTERS = 0.26, 1.6, 18


def check_picture_name(path: Path) -> None:
    formats = FigureCanvasBase.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise InvalidInput(f"cannot tell the format of the picture {path}; the formats are: {', '.join(formats)}")


def draw_heat_maps(alignments: Sequence[SentenceAlignment], path: Path) -> None:
    """One above the other, with the source's words along the top."""
    if not alignments:
        raise Unsupported("there is no alignment to draw: the model gives none, or nothing was translated")
    heights = [len(alignment["target"]) * _CELL_INCHES + _LABEL_INCHES for alignment in alignments]
    width = max(len(alignment["source"]) for alignment in alignments) * _CELL_INCHES + _LABEL_INCHES
    figure = Figure((width, sum(heights)), layout="constrained")
    for axes, alignment in zip(
        figure.subplots(len(heights), squeeze=False, height_ratios=heights).flat, alignments, strict=True
    ):
        source, target = (
            [word["text"][:_LABEL_CHARACTERS] for word in alignment[side]] for side in ("source", "target")
        )
        axes.imshow(alignment["weights"], cmap="Blues", vmin=0, vmax=1)
        axes.xaxis.tick_top()
        axes.set_xticks(range(len(source)), source, rotation=90, parse_math=False)
        axes.set_yticks(range(len(target)), target, parse_math=False)
        axes.tick_params(length=0)
    figure.savefig(path, dpi=110)
