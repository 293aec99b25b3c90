"""POST /v1/rescore."""

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from models.translator import Direction
from service.context import context_of
from service.http.model_choice import ModelChoice, chosen_models
from service.http.schema import Many, Schema, api_router
from service.text import ranking
from service.text.chain import Chain
from service.text.offload import compute

router = api_router("rescore")


class Candidate(Schema):
    text: str
    score: float | None = None
    """The caller's own score, where higher is better. It becomes the feature `score`."""
    features: dict[str, float] = Field(default_factory=dict)


class RescoreSegment(Schema):
    text: str
    """The source."""
    candidates: Many[Candidate]


class RescoreRequest(Schema):
    source: str
    target: str
    segments: Many[RescoreSegment]
    model: ModelChoice = None
    """Each model named adds a feature of its name: the candidate's log-probability per piece."""
    weights: dict[str, float] | None = None
    """By feature; one that is left out weighs 0. The default averages the models' features and `score` evenly."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "source": "en",
                    "target": "fr",
                    "segments": [
                        {
                            "text": "The cat sleeps.",
                            "candidates": [
                                {"text": "Le chien dort.", "score": -1.0},
                                {"text": "Le chat dort.", "score": -1.2},
                            ],
                        }
                    ],
                }
            ]
        }
    )


class RankedCandidate(BaseModel):
    index: int = Field(description="Its place in the request, from 0.")
    text: str
    score: float = Field(description="The weighted sum of its features.")
    features: dict[str, float]


class RankedSegment(BaseModel):
    candidates: list[RankedCandidate] = Field(description="Best first; ties keep their order.")


class RescoreResponse(BaseModel):
    model: str
    segments: list[RankedSegment]


@router.post("/v1/rescore", response_model=RescoreResponse)
async def rescore(body: RescoreRequest, request: Request) -> Response:
    """Rank candidate translations by the models' scores and the caller's own."""
    context = context_of(request)
    limits = context.settings.limits
    count = sum(len(segment.candidates) for segment in body.segments)
    limits.check("max_items", len(body.segments), "segments")
    limits.check("max_candidates", count, "candidates")
    limits.check("max_characters", sum(len(segment.text) for segment in body.segments), "characters of sources")
    # A candidate is scored against its source, so it is at least as much work as that.
    work = sum(max(len(each.text), len(segment.text)) for segment in body.segments for each in segment.candidates)
    limits.check("max_n_best_characters", work, "characters of candidates")
    legs = context.catalog.legs_for(Direction(body.source, body.target), chosen_models(body.model, context))
    chain = Chain(context.engine, legs)
    segments = await compute(20 * count, _segments, body)
    rankings = await ranking.rescore(chain, segments, body.weights)
    return Response(await compute(20 * count, _respond, chain.name, segments, rankings), media_type="application/json")


def _segments(body: RescoreRequest) -> list[ranking.Segment]:
    return [
        ranking.Segment(
            segment.text, [ranking.Candidate(each.text, each.score, each.features) for each in segment.candidates]
        )
        for segment in body.segments
    ]


def _respond(model: str, segments: list[ranking.Segment], rankings: list[list[ranking.Ranked]]) -> bytes:
    ranked = [
        RankedSegment(
            candidates=[
                RankedCandidate(index=place, text=segment.candidates[place].text, score=score, features=features)
                for place, score, features in order
            ]
        )
        for segment, order in zip(segments, rankings, strict=True)
    ]
    return to_json(RescoreResponse(model=model, segments=ranked))
