from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.artifact import Artifact, check_destination
from passeur.phrase_options import model_argument, report, tuning_options

if TYPE_CHECKING:
    from training.phrase.tuning import TuningBudget


@click.command()
@model_argument
@click.argument("dev", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--columns", metavar="LANGUAGE,...", help="The languages of a table's columns, in order.")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The tuned model; it may be the same."
)
@tuning_options
def command(artifact: Artifact, dev: tuple[Path, ...], columns: str | None, out: Path, budget: "TuningBudget") -> None:
    """Tune a phrase-based model's weights again, on the corpus DEV: one file, or two aligned ones."""
    from models.phrase.system import PhraseSystem
    from training.corpus import read_pairs
    from training.phrase.saving import save_retuned
    from training.phrase.tuning import tune

    check_destination(out)
    system, direction = PhraseSystem.open(artifact), artifact.manifest.languages[0]
    pairs = list(read_pairs(dev, direction, columns=columns.split(",") if columns else None))
    system, dev_bleu = tune(system, direction, pairs, budget, report)
    save_retuned(system, artifact, dev_bleu, out)
    click.echo(f"{out} translates {direction}, with dev BLEU {dev_bleu:.2f}")
