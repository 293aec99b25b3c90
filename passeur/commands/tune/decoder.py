from pathlib import Path

import click

from models.artifact import check_destination
from passeur.phrase_options import find_model, model_argument, report, tuning_budget, tuning_options


@click.command()
@model_argument
@click.argument("dev", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The tuned model; it may be the same."
)
@tuning_options
def command(
    model: str,
    folders: tuple[Path, ...],
    dev: tuple[Path, ...],
    out: Path,
    tuning_rounds: int,
    threads: int | None,
    minutes: float | None,
) -> None:
    """Tune a phrase-based model's weights again, on the corpus DEV: one file, or two aligned ones."""
    from models.phrase.system import PhraseSystem
    from training.corpus import read_pairs
    from training.phrase.saving import save
    from training.phrase.tuning import tune

    check_destination(out)
    budget, artifact = tuning_budget(tuning_rounds, threads, minutes), find_model(model, folders)
    system, direction = PhraseSystem.open(artifact), artifact.manifest.languages[0]
    system, dev_bleu = tune(system, direction, list(read_pairs(dev, direction)), budget, report)
    save(system, direction, artifact.manifest.training_data, dev_bleu, out)
    click.echo(f"{out} translates {direction}, with dev BLEU {dev_bleu:.2f}")
