"""POST /v1/phrases."""

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field

from models.artifact import Artifact
from models.catalog import Catalog, check_direction
from models.errors import Unsupported, UnsupportedLanguagePair
from models.phrase.lookup import translations_of
from models.translator import Direction
from service.context import context_of
from service.http.schema import Schema, api_router

router = api_router("phrases")


class PhrasesRequest(Schema):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "in charge of", "source": "en", "target": "fr"}]}
    )

    text: str = Field(max_length=1000)
    """A word, or a few."""
    source: str
    target: str
    model: str | None = None
    """A phrase-based model. By default, the first for this pair."""


class Translation(BaseModel):
    text: str
    features: dict[str, float]


class PhrasesResponse(BaseModel):
    model: str
    translations: list[Translation]


@router.post("/v1/phrases")
async def phrases(body: PhrasesRequest, request: Request) -> PhrasesResponse:
    """The translations of exactly this phrase in a phrase table, best first. It needs a phrase-based model."""
    context = context_of(request)
    model = _choose(context.catalog, body.model, Direction(body.source, body.target))
    found = await context.engine.call_with_model(model, translations_of, body.text)
    return PhrasesResponse(model=model.name, translations=[Translation(**each._asdict()) for each in found])


def _choose(catalog: Catalog, name: str | None, direction: Direction) -> Artifact:
    if name is None:
        for model in catalog.artifacts.values():
            if model.manifest.kind == "phrase" and direction in model.manifest.languages:
                return model
        raise UnsupportedLanguagePair(f"no phrase-based model translates {direction}; `passeur train phrase` makes one")
    model = catalog.named(name)
    if model.manifest.kind != "phrase":
        raise Unsupported(f"model '{name}' has no phrase table: its kind is {model.manifest.kind}")
    check_direction([model], direction)
    return model
