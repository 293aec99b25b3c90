"""What every command that trains on a parallel corpus takes."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from training.corpus.files import BILINGUAL_FORMATS, format_of

Function = TypeVar("Function", bound=Callable[..., None])

_HELD_OUT = ("--dev", "--test")


class CorpusCommand(click.Command):
    """Reads `--dev dev.en dev.fr` as one corpus: click alone would train on `dev.fr`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        args = [part for word in args for part in (word.split("=", 1) if word.startswith(_HELD_OUT) else [word])]
        for option, first, argument in zip(["", "", *args], ["", *args], args, strict=False):
            is_second_half = option in _HELD_OUT and _may_be_half(first) and _may_be_half(argument)
            spelled_out += [option, argument] if is_second_half else [argument]
        return super().parse_args(ctx, spelled_out)


def _may_be_half(argument: str) -> bool:
    return Path(argument).is_file() and format_of(Path(argument)) not in BILINGUAL_FORMATS


def corpus_options(function: Function) -> Function:
    """Adds `corpus`, `source`, `target`, `dev`, `columns` and `out`. Use it with `cls=CorpusCommand`."""
    path = click.Path(path_type=Path)
    options = [
        click.argument("corpus", nargs=-1, required=True, type=path),
        click.option("--source", required=True, metavar="LANGUAGE", help="The language to translate from, such as en."),
        click.option("--target", required=True, metavar="LANGUAGE", help="The language to translate into."),
        click.option(
            "--dev",
            multiple=True,
            type=path,
            metavar="CORPUS",
            help="Held-out pairs to measure progress on: one file, or two aligned ones.",
        ),
        click.option(
            "--columns",
            metavar="LANGUAGE,...",
            callback=lambda _context, _option, value: tuple(value.split(",")) if value else None,
            help="The languages of a table's columns, in order. By default its header or its text tells.",
        ),
        click.option("--out", required=True, type=path, metavar="DIR", help="The model's folder, and so its name."),
    ]
    for option in reversed(options):
        function = option(function)
    return function
