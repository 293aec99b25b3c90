"""GET /v1/models."""

from fastapi import Request
from pydantic import BaseModel

from models.artifact import Artifact, Kind
from service.context import context_of
from service.http.schema import api_router

router = api_router("models")


class LanguagePair(BaseModel):
    source: str
    target: str


class Model(BaseModel):
    name: str
    kind: Kind
    languages: list[LanguagePair]
    description: str
    licence: str | None
    training_data: list[str]
    scores: dict[str, float]
    digest: str

    @classmethod
    def of(cls, artifact: Artifact) -> "Model":
        manifest = artifact.manifest
        return cls(
            name=artifact.name,
            languages=[LanguagePair(source=source, target=target) for source, target in manifest.languages],
            digest=artifact.digest,
            **manifest.model_dump(include={"kind", "description", "licence", "training_data", "scores"}),
        )


class RefusedModel(BaseModel):
    name: str
    reason: str


class ModelsResponse(BaseModel):
    models: list[Model]
    refused: list[RefusedModel]


@router.get("/v1/models")
async def models(request: Request) -> ModelsResponse:
    """The installed models, and those that are refused as damaged or too new."""
    catalog = context_of(request).catalog
    return ModelsResponse(
        models=[Model.of(artifact) for artifact in catalog.artifacts.values()],
        refused=[RefusedModel(name=name, reason=str(error)) for name, error in catalog.refused.items()],
    )
