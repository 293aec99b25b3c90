"""Pictures of predictions and of trees."""

import textwrap
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from models.arrays import Doubles, Longs
from models.errors import InvalidInput
from models.forest.explain import Explainer

DEEPEST_DRAWING = 6
_PLAIN_TEXT = matplotlib.rc_context({"text.parse_math": False})  # a name with $ in it is no formula


def save(figure: Figure, path: Path) -> None:
    formats = figure.canvas.get_supported_filetypes()
    if path.suffix.lower().lstrip(".") not in formats:
        raise InvalidInput(f"{path} does not name a kind of picture; end it with .png, .svg or .pdf")
    figure.savefig(path, dpi=90)


@_PLAIN_TEXT
def curves(title: str, frames: Longs, names: Sequence[str], predicted: Doubles, truth: Doubles) -> Figure:
    """A panel for each of the columns [frames, names]."""
    figure = Figure(figsize=(9, 0.8 + 1.5 * len(names)), layout="constrained")
    panels = figure.subplots(len(names), sharex=True, squeeze=False)[:, 0]
    for column, (panel, name) in enumerate(zip(panels, names, strict=True)):
        panel.plot(frames, truth[:, column], ".-", color="0.55", markersize=2, linewidth=1, label="true")
        panel.plot(frames, predicted[:, column], color="C3", label="predicted")
        panel.set_ylabel(name)
    panels[0].set_title(title, loc="left")
    panels[0].legend(ncols=2, frameon=False, loc="lower right", bbox_to_anchor=(1, 0.97))
    panels[-1].set_xlabel("frame")
    return figure


@_PLAIN_TEXT
def importance_map(names: Sequence[str], offsets: range, shares: Doubles) -> Figure:
    figure = Figure(figsize=(8, 1.5 + 0.25 * len(names)), layout="constrained")
    panel = figure.subplots()
    image = panel.imshow(100 * shares, cmap="Blues", aspect="auto", vmin=0)
    ticks = np.arange(0, len(offsets), 1 + len(offsets) // 25)
    panel.set_xticks(ticks, [f"{offsets[tick]:+}" for tick in ticks])
    panel.set_yticks(range(len(names)), names)
    panel.set_xlabel("frame offset")
    figure.colorbar(image, label="% of gain")
    return figure


@_PLAIN_TEXT
def tree_diagram(explainer: Explainer, root: int, depth: int) -> Figure:
    """From left to right: each box holds the condition that leads to it, and the last ones their predictions."""
    if depth > DEEPEST_DRAWING:
        raise InvalidInput(f"a drawing has room for a depth of {DEEPEST_DRAWING}; deeper trees can be printed")
    figure = Figure(layout="constrained")
    panel, rows = figure.subplots(), count()

    def draw(node: int, level: int, text: str) -> float:
        children = explainer.children(node) if level < depth else ()
        heights = [
            draw(child, level + 1, explainer.condition(node, bool(right))) for right, child in enumerate(children)
        ]
        height = float(np.mean(heights)) if heights else -next(rows)
        for child_height in heights:
            panel.plot(
                [level, level + 0.5, level + 0.5, level + 1], [height, height, child_height, child_height], "0.6"
            )
        box = {"boxstyle": "round", "facecolor": "#e8f0fa", "edgecolor": "0.6"}
        panel.text(level, height, textwrap.fill(text, 26, max_lines=4), ha="center", va="center", size=8, bbox=box)
        if not children:
            panel.text(level + 0.5, height, textwrap.fill(explainer.summary(node), 48), va="center", size=8)
        return height

    draw(root, 0, "all windows")
    leaves = next(rows)
    panel.set(xlim=(-0.3, depth + 2), ylim=(0.5 - leaves, 0.5))
    panel.set_axis_off()
    figure.set_size_inches(2.1 * (depth + 2.3), 0.3 + 0.65 * leaves)
    return figure
