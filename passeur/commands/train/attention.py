from typing import Any

import click

from passeur.corpus_options import CorpusCommand
from passeur.training_options import run_training, training_options
from training.neural.job import Form


@click.command(cls=CorpusCommand)
@training_options
@click.option(
    "--form",
    type=click.Choice(["residual", "bahdanau"]),
    default="residual",
    help="The bundled model's network, or Bahdanau, Cho and Bengio's.",
)
def command(form: Form, **options: Any) -> None:
    """Train an attention model, or fine-tune one with --from.

    CORPUS is two aligned files, TSV, CSV, TMX or an OPUS zip. The same command resumes a run that was stopped.
    """
    run_training(form, {}, **options)
