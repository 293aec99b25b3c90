"""What every command that trains on a parallel corpus takes."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import click

from training.corpus.files import BILINGUAL_FORMATS, format_of
from training.corpus.languages import code_of

Function = TypeVar("Function", bound=Callable[..., None])

_CORPUS_OPTIONS = ("--dev", "--test", "--distilled")


class CorpusCommand(click.Command):
    """Reads `--dev dev.en dev.fr` as one corpus: click alone would train on `dev.fr`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        args = [part for word in args for part in (word.split("=", 1) if word.startswith(_CORPUS_OPTIONS) else [word])]
        for option, first, argument in zip(["", "", *args], ["", *args], args, strict=False):
            is_second_half = option in _CORPUS_OPTIONS and _may_be_half(first) and _may_be_half(argument)
            spelled_out += [option, argument] if is_second_half else [argument]
        return super().parse_args(ctx, spelled_out)


def _may_be_half(argument: str) -> bool:
    return Path(argument).is_file() and format_of(Path(argument)) not in BILINGUAL_FORMATS


def _read_language(_context: click.Context, _option: click.Parameter, language: str) -> str:
    code = code_of(language)
    if code == "auto" or not re.fullmatch(r"[a-z][\w-]*", code, re.ASCII):
        raise click.BadParameter(f"'{language}' is not a language's code, such as en or pt-BR")
    return code


def corpus_options(function: Function) -> Function:
    """Adds `corpus`, `source`, `target`, `dev`, `columns` and `out`. Use it with `cls=CorpusCommand`."""
    path = click.Path(path_type=Path)
    language_option = partial(click.option, required=True, metavar="LANGUAGE", callback=_read_language)
    options = [
        click.argument("corpus", nargs=-1, required=True, type=path),
        language_option("--source", help="The language to translate from, such as en."),
        language_option("--target", help="The language to translate into."),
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
