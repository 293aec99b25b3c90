"""POST /v1/bleu."""

from fastapi import Request
from pydantic import ConfigDict, Field

from models.errors import InvalidInput
from service import bleu
from service.batching import in_order
from service.context import context_of
from service.http.schema import Many, Schema, api_router

router = api_router("bleu")


class BleuSegment(Schema):
    hypothesis: str
    """The translation to score. An empty one counts."""
    references: Many[str] = Field(min_length=1)
    baseline: str | None = None
    """Another system's translation. Give one for every segment to test whether the two systems differ."""


class BleuRequest(Schema):
    segments: Many[BleuSegment] = Field(min_length=1)
    tokenize: bleu.Tokenizer = "13a"
    lowercase: bool = False
    chrf: bool = False
    """Also compute chrF."""
    sentence_scores: bool = False
    """Also score each segment on its own."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "segments": [
                        {
                            "hypothesis": "the cat sat on the mat",
                            "references": ["the cat is on the mat", "there is a cat on the mat"],
                        }
                    ],
                    "chrf": True,
                }
            ]
        }
    )


@router.post("/v1/bleu", response_model_exclude_none=True)
async def score_bleu(body: BleuRequest, request: Request) -> bleu.BleuReport:
    """Corpus BLEU, as sacreBLEU computes it."""
    context = context_of(request)
    limits = context.settings.limits
    limits.check("max_items", len(body.segments), "segments")
    limits.check("max_candidates", sum(len(segment.references) for segment in body.segments), "references")
    segments = [bleu.Segment(each.hypothesis, each.references, each.baseline) for each in body.segments]
    limits.check("max_characters", sum(segment.characters for segment in segments), "characters to score")
    if 0 < (compared := sum(segment.baseline is not None for segment in segments)) < len(segments):
        raise InvalidInput(f"{compared} of the {len(segments)} segments have a baseline; give all or none one")
    options = bleu.BleuOptions(body.tokenize, body.lowercase, body.chrf, body.sentence_scores)
    measured: list[bleu.Statistics] = []
    async for _, part in in_order(bleu.slices(segments), lambda some: context.engine.call(bleu.measure, some, options)):
        measured += part
    return await context.engine.call(bleu.report, measured, options)
