"""What the commands for phrase-based models share."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from models.artifact import Artifact
from models.catalog import Catalog
from passeur.catalog_options import models_option

if TYPE_CHECKING:
    from training.phrase.tuning import TuningBudget

Function = TypeVar("Function", bound=Callable[..., None])


def tuning_options(function: Function) -> Function:
    """Adds `tuning_rounds`, `threads` and `minutes`, for `tuning_budget`."""
    options = [
        click.option("--tuning-rounds", type=click.IntRange(min=0), default=6, help="Of decoding and optimising."),
        click.option("--threads", type=click.IntRange(min=1), help="For decoding the dev set. By default, one a core."),
        click.option(
            "--minutes",
            type=click.FloatRange(min=0, min_open=True),
            help="Start no round of tuning that would end later than this after the command's start.",
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def tuning_budget(rounds: int, threads: int | None, minutes: float | None) -> "TuningBudget":
    from service.workers.sizing import usable_workers
    from training.phrase.tuning import TuningBudget

    return TuningBudget(rounds, threads or usable_workers(), time.monotonic() + 60 * (minutes or math.inf))


def model_argument(function: Function) -> Function:
    """Adds `model` and `folders`, for `find_model`."""
    return click.argument("model", metavar="NAME|DIR")(models_option(function))


def find_model(model: str, folders: tuple[Path, ...]) -> Artifact:
    artifact = Catalog(folders).named_or_at(model)
    artifact.verify()
    return artifact


def report(message: str) -> None:
    click.echo(message, err=True)
