from typing import Any

import click

from passeur.corpus_options import CorpusCommand
from passeur.training_options import run_training, training_options


@click.command(cls=CorpusCommand)
@training_options
@click.option("--cell", type=click.Choice(["lstm", "gru"]), help="[default: lstm]")
@click.option("--reverse-source/--no-reverse-source", default=None, help="Read sources backwards.  [default: yes]")
def command(cell: str | None, reverse_source: bool | None, **options: Any) -> None:
    """Train Sutskever, Vinyals and Le's encoder and decoder, which have no attention.

    CORPUS is two aligned files, TSV, CSV, TMX or an OPUS zip. The same command resumes a run that was stopped.
    """
    run_training("sutskever", {"cell": cell, "reverse_source": reverse_source}, **options)
