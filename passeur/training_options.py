"""What `passeur train lstm` and `passeur train attention` share."""

import math
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from models.catalog import Catalog
from models.translator import Direction
from passeur.catalog_options import models_option
from passeur.corpus_options import Function, corpus_options
from training.neural.job import Form, Job, Limits


def _check_positive(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter(f"{value} is not a number above 0")
    return value


def _parse_settings(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if malformed := [setting for setting in given if "=" not in setting]:
        raise click.BadParameter(f"'{malformed[0]}' is not NAME=VALUE, as in dropout=0.2")
    return {name.replace("-", "_"): value for name, value in (setting.split("=", 1) for setting in given)}


_corpus_option = partial(click.option, multiple=True, type=click.Path(path_type=Path), metavar="CORPUS")
_OPTIONS = [
    _corpus_option("--test", help="Pairs that are only scored, at the end, such as general text after fine-tuning."),
    _corpus_option("--distilled", help="More pairs, whose targets are a model's output. Fewer are trained in reverse."),
    click.option("--from", "base", metavar="NAME|DIR", help="Fine-tune this model."),
    click.option(
        "--vocabulary-from", metavar="NAME|DIR", help="Take this model's pieces, to form an ensemble with it."
    ),
    models_option,
    click.option("--both-directions", is_flag=True, help="Also learn to translate from the target to the source."),
    click.option("--preset", help="tiny, small, medium, and base or paper. By default it suits the corpus and device."),
    click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_parse_settings,
        help="Change one setting of the preset, such as width=384 or dropout=0.2.",
    ),
    click.option(
        "--minutes", type=float, callback=_check_positive, help="End after about this long, preparation included."
    ),
    click.option(
        "--epochs", type=float, callback=_check_positive, help="Train for at most this many passes over the corpus."
    ),
    click.option("--steps", type=click.IntRange(min=1), help="Train for at most this many batches."),
    click.option(
        "--seed",
        type=click.IntRange(0, 2**32),
        default=1,
        help="Of the initial weights, the order of the pairs and dropout.",
    ),
    click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto"),
    click.option(
        "--precision",
        "arithmetic",
        type=click.Choice(["auto", "float32", "bfloat16", "float16"]),
        default="auto",
        help="Of the products: float16 on a GPU, bfloat16 on a CPU that has it, otherwise float32.",
    ),
    click.option(
        "--checkpoint-seconds",
        type=click.FloatRange(min=0),
        default=Job.checkpoint_seconds,
        help="The longest wait for a checkpoint.",
    ),
    click.option("--restart", is_flag=True, help="Discard an unfinished run instead of resuming it."),
]


def training_options(function: Function) -> Function:
    for option in reversed(_OPTIONS):
        function = option(function)
    return corpus_options(function)


def run_training(form: Form, own_settings: Mapping[str, str | bool | None], **options: Any) -> None:
    """`options` are those of `training_options`; `own_settings` come from a command's further options."""
    catalog = Catalog(options.pop("folders"))
    for name in ("base", "vocabulary_from"):
        options[name] = options[name] and catalog.named_or_at(options[name])
    options["overrides"] |= {name: value for name, value in own_settings.items() if value is not None}
    direction = Direction(options.pop("source"), options.pop("target"))
    limits = Limits(*(options.pop(name) for name in Limits._fields))
    job = Job(form=form, direction=direction, limits=limits, **options)

    from tqdm import tqdm

    from training.neural.train import train  # after the job's clock has started

    if scores := train(job, report=lambda line: tqdm.write(line, sys.stderr)):
        click.echo(f"Wrote {job.out}, for {' and '.join(map(str, job.directions))}.", err=True)
        click.echo(scores.table())
