"""The `model` field of a request."""

from typing import Annotated

from pydantic import Field

from models.artifact import Artifact
from service.context import Context
from service.http.schema import Many

ModelChoice = str | Annotated[Many[str], Field(min_length=1)] | None


def chosen_models(choice: ModelChoice, context: Context) -> list[Artifact]:
    names = [choice] if isinstance(choice, str) else choice or []
    context.settings.limits.check("max_ensemble_size", len(names), "models")
    return [context.catalog.named(name) for name in names]
