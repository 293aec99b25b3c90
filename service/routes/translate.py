"""POST /v1/translate, whole or as a stream."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, PositiveInt
from pydantic_core import to_json
from typing_extensions import TypedDict

from service.context import Context, context_of
from service.http.json_lines import LINES_RESPONSE, json_lines
from service.http.model_choice import ModelChoice, chosen_models
from service.http.schema import Many, Schema, api_router
from service.text.glossary import Glossary
from service.text.glossary_files import named_glossary
from service.text.job import DEFAULT_RESCORE_DEPTH, Format, Job
from service.text.offload import compute
from service.text.pipeline import Pipeline
from service.text.report import TranslatedText, describe

router = api_router("translate")


class TranslateRequest(Schema):
    text: str | Many[str]
    source: str | None = None
    """A language's code. If it is `auto` or absent, each text's language is detected."""
    target: str
    model: ModelChoice = None
    """A model's name, or several for an ensemble. By default the server chooses."""
    beam_size: PositiveInt | None = None
    n_best: PositiveInt | None = None
    """Return up to this many translations of each text, with their scores."""
    format: Format = "text"
    glossary: dict[str, str] | str | None = None
    """Terms with the translations that they must get, or the name of one of the server's glossaries."""
    alignments: bool = False
    """Return how much each word of a translation draws on each word of its source."""
    derivation: bool = False
    """Return the phrases that a phrase-based model used."""
    rescore_with: ModelChoice = None
    """Rerank the best translations with these models, as /v1/rescore would."""
    rescore_depth: PositiveInt = DEFAULT_RESCORE_DEPTH
    """How many translations to rerank."""
    weights: dict[str, float] | None = None
    """The weights of that reranking, by feature."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"text": "The soup is hot. Two girls sing.", "source": "en", "target": "fr"},
                {"text": ["Où est la gare ?", "Merci beaucoup."], "target": "en", "n_best": 3},
                {
                    "text": "<p>Open the <b>dashboard</b>.</p>",
                    "target": "fr",
                    "format": "html",
                    "glossary": {"dashboard": "tableau de bord"},
                },
            ]
        }
    )

    @property
    def texts(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text


class TranslateResponse(TypedDict):
    """`model` is `a+b` for an ensemble, and `a>b` for two models through a third language."""

    model: str
    translations: list[TranslatedText]


@router.post("/v1/translate", response_model=TranslateResponse)
async def translate(body: TranslateRequest, request: Request) -> Response:
    """Translate texts. There is one translation for each, in order."""
    pipeline, job = await prepare(body, context_of(request))
    texts = body.texts
    translations = await pipeline.translate(texts, job)

    def respond() -> bytes:
        models = ", ".join(dict.fromkeys(translation.model for translation in translations if translation.model))
        entries = [describe(text, translation, job) for text, translation in zip(texts, translations, strict=True)]
        return to_json(TranslateResponse(model=models, translations=entries))

    size = sum(map(len, texts)) * job.depth if job.is_detailed else len(texts)
    return Response(await compute(size, respond), media_type="application/json")


@router.post("/v1/translate/stream", response_class=StreamingResponse, responses=LINES_RESPONSE)
async def stream_translation(body: TranslateRequest, request: Request) -> StreamingResponse:
    """Translate long texts part by part, in order.

    Each line is a JSON object: a translation's fields, with `index` (of the text), `model`, `done` and `total`.
    The `text`s of one index, joined, are its translation. The last line has `done` equal to `total`, or an `error`.
    """
    pipeline, job = await prepare(body, context_of(request))
    return await json_lines(_parts(pipeline, body.texts, job))


async def _parts(pipeline: Pipeline, texts: list[str], job: Job) -> AsyncGenerator[object]:
    async with aclosing(pipeline.stream(texts, job)) as parts:
        async for item, translation, done, total in parts:
            entry = describe(texts[item], translation, job)
            yield {"index": item, **entry, "model": translation.model, "done": done, "total": total}


async def prepare(body: TranslateRequest, context: Context) -> tuple[Pipeline, Job]:
    settings = context.settings
    source = None if body.source == "auto" else body.source
    glossary = None
    if isinstance(body.glossary, str):
        glossary = await asyncio.to_thread(named_glossary, settings.glossaries, body.glossary, source, body.target)
    elif body.glossary:
        settings.limits.check("max_glossary_terms", len(body.glossary), "glossary terms")
        glossary = await compute(20 * len(body.glossary), Glossary, body.glossary)
    job = Job(
        source,
        body.target,
        models=chosen_models(body.model, context),
        beam_size=body.beam_size,
        n_best=body.n_best,
        format=body.format,
        glossary=glossary,
        alignments=body.alignments,
        derivation=body.derivation,
        rescore_with=chosen_models(body.rescore_with, context),
        rescore_depth=body.rescore_depth,
        weights=body.weights,
    )
    return context.pipeline(), job
