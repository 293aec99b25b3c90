"""What the commands for phrase-based models share."""

import functools
import math
import time
from pathlib import Path
from typing import Any

import click

from models.catalog import Catalog
from passeur.catalog_options import models_option
from passeur.field_options import Command


def tuning_options(command: Command) -> Command:
    """Gives the command its `budget`."""

    @click.option(
        "--tuning-rounds", type=click.IntRange(min=0), default=6, help="Most rounds of optimising and decoding."
    )
    @click.option("--threads", type=click.IntRange(min=1), help="For decoding the dev set.  [default: one a core]")
    @click.option(
        "--minutes",
        type=click.FloatRange(min=0, min_open=True),
        help="Start no round of tuning that would end later than this after the command's start.",
    )
    @functools.wraps(command)
    def with_budget(tuning_rounds: int, threads: int | None, minutes: float | None, **rest: Any) -> None:
        from service.workers.sizing import usable_workers
        from training.phrase.tuning import TuningBudget

        deadline = time.monotonic() + 60 * (minutes or math.inf)
        command(budget=TuningBudget(tuning_rounds, threads or usable_workers(), deadline), **rest)

    return with_budget


def model_argument(command: Command) -> Command:
    """Gives the command its verified `artifact`."""

    @click.argument("model", metavar="NAME|DIR")
    @models_option
    @functools.wraps(command)
    def with_artifact(model: str, folders: tuple[Path, ...], **rest: Any) -> None:
        artifact = Catalog(folders).named_or_at(model)
        artifact.verify()
        command(artifact=artifact, **rest)

    return with_artifact


def report(message: str) -> None:
    click.echo(message, err=True)
