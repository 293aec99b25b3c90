"""What an artifact says of its own training: a model card, and a learning curve as data and as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from models.artifact import CARD, Manifest
from training.neural.presets import Plan
from training.neural.progress import Evaluation, Progress

CURVE_PICTURE = "learning-curve.png"
HISTORY = "training.json"


class Scores(NamedTuple):
    """BLEU by the name of a set and a direction, such as "dev en-fr"."""

    before: Mapping[str, float]  # empty unless fine-tuning
    after: Mapping[str, float]

    def table(self) -> str:
        if not self.before:
            rows = ["| Set | BLEU |", "|---|--:|", *(f"| {name} | {bleu:.1f} |" for name, bleu in self.after.items())]
        else:
            rows = ["| BLEU | Before | After | Change |", "|---|--:|--:|--:|"]
            for name, after in self.after.items():
                rows.append(f"| {name} | {self.before[name]:.1f} | {after:.1f} | {after - self.before[name]:+.1f} |")
        return "\n".join(rows)


def write_card(
    folder: Path, name: str, manifest: Manifest, plan: Plan, progress: Progress, scores: Scores, facts: Sequence[str]
) -> None:
    (folder / HISTORY).write_text(progress.model_dump_json(indent=1) + "\n", encoding="utf-8")
    _draw_curve(progress.history, folder / CURVE_PICTURE)
    last, best = progress.history[-1], progress.best
    settings = plan.shape.model_dump() | plan.recipe.model_dump()
    sections = [
        f"# {name}",
        manifest.description,
        "## Scores",
        "Greedy search, sacreBLEU."
        + " The dev set chose the weights, so its score flatters a little." * (progress.judged_by != "step"),
        scores.table(),
        f"![Loss and dev BLEU by epoch]({CURVE_PICTURE})",
        "## Training",
        "\n".join(
            f"- {fact}"
            for fact in (
                f"Data: {'; '.join(manifest.training_data)}. Its licences and its biases carry over to the model.",
                *facts,
                f"{last.step:,} steps, {last.epochs:.1f} epochs and {progress.pieces:,} target pieces in "
                f"{last.seconds / 60:.1f} minutes ({last.cpu_seconds / 60:.1f} CPU minutes). "
                f"The weights are those of step {best.step:,}.",
            )
        ),
        "## Settings",
        ", ".join(f"`{setting}={value}`" for setting, value in settings.items() if value is not None),
    ]
    (folder / CARD).write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _draw_curve(history: Sequence[Evaluation], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    loss, bleu = figure.subplots(1, 2)
    epochs = [evaluation.epochs for evaluation in history]
    trained = [evaluation for evaluation in history if evaluation.train_loss is not None]
    loss.plot(epochs, [evaluation.dev_loss for evaluation in history], "o-", label="dev")
    loss.plot([e.epochs for e in trained], [e.train_loss or 0 for e in trained], ".-", label="training (regularised)")
    for direction in history[0].dev_bleu:
        bleu.plot(epochs, [evaluation.dev_bleu[direction] for evaluation in history], "o-", label=direction)
    for axes, label in ((loss, "loss, nats a piece"), (bleu, "dev BLEU")):
        axes.set(xlabel="epoch", ylabel=label)
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, dpi=90)
