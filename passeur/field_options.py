"""Command-line options made from a pydantic model, so that each default and limit is stated once."""

import functools
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel, ValidationError

Command = Callable[..., None]


def field_options(model: type[BaseModel]) -> Callable[[Command], Command]:
    """An option for each field. The command gets them together, as `options`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            try:
                options = model(**{name: given.pop(name) for name in model.model_fields})
            except ValidationError as error:
                problem = error.errors()[0]
                raise click.BadParameter(problem["msg"], param_hint=_flag(problem["loc"][0])) from None
            command(options=options, **given)

        for name, field in reversed(model.model_fields.items()):
            kinds = get_args(field.annotation) or [field.annotation]  # the first of `float | None`
            kind = click.Choice(kinds) if get_origin(field.annotation) is Literal else kinds[0]
            option = click.option(
                _flag(name), type=kind, is_flag=kind is bool, default=field.default, help=field.description
            )
            option(with_options)
        return with_options

    return decorate


def _flag(field: object) -> str:
    return f"--{field}".replace("_", "-")
