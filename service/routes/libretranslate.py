"""LibreTranslate's API, over the same pipeline as /v1."""

from typing import NotRequired

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json
from typing_extensions import TypedDict

from models.errors import LimitExceeded
from service.context import context_of
from service.http.errors import LibreTranslateErrorBody
from service.libretranslate import answers, downloads
from service.libretranslate.fields import (
    JSON,
    MULTIPART,
    URLENCODED,
    FileFields,
    TextFields,
    TranslateFields,
    admit,
    documented,
)
from service.libretranslate.languages import AUTO, installed_pair, name_of, public_code
from service.libretranslate.lists import translate_together
from service.text.documents import SUFFIXES, translate_document
from service.text.job import Job
from service.text.offload import compute
from service.text.report import TranslationWarning

_ERROR = {"model": LibreTranslateErrorBody}
_TYPING_PAUSE_MS = 500

router = APIRouter(tags=["LibreTranslate"], responses={"4XX": _ERROR, "5XX": _ERROR})


class NamedLanguage(TypedDict):
    code: str
    name: str


class ListedLanguage(NamedLanguage):
    """`targets` has the language itself, and those that are reached through a third."""

    targets: list[str]


class TranslatedFile(TypedDict):
    translatedFileUrl: str
    warnings: NotRequired[list[TranslationWarning]]


class FrontendSettings(TypedDict):
    charLimit: int
    frontendTimeout: int
    apiKeys: bool
    keyRequired: bool
    suggestions: bool
    filesTranslation: bool
    supportedFilesFormat: list[str]
    language: dict[str, NamedLanguage]


@router.post(
    "/translate",
    response_model=answers.Translated,
    openapi_extra=documented(TranslateFields, JSON, URLENCODED, MULTIPART),
)
async def translate(request: Request) -> Response:
    """Translate a text, or a list of texts."""
    fields = await admit(TranslateFields, request)
    if fields.alternatives > (most := context_of(request).settings.limits.max_n_best - 1):
        raise LimitExceeded(f"Invalid request: alternatives parameter must be <= {most}")
    pipeline = context_of(request).pipeline()
    source, target = installed_pair(fields.source, fields.target, pipeline.catalog)
    n_best = fields.alternatives + 1 if fields.alternatives and fields.format == "text" else None
    job = Job(source, target, n_best=n_best, format=fields.format)
    translations = await translate_together(pipeline, fields.texts, job)
    body = await compute(len(translations) * (n_best or 1), lambda: to_json(answers.translated(translations, fields)))
    return Response(body, media_type=JSON)


@router.post("/detect", openapi_extra=documented(TextFields, JSON, URLENCODED, MULTIPART))
async def detect(request: Request) -> list[answers.Detection]:
    """The likeliest of the installed languages, best first. A list is read as one text."""
    fields = await admit(TextFields, request)
    return answers.detections(await context_of(request).pipeline().detect(" ".join(fields.texts)))


@router.get("/languages")
async def languages(request: Request) -> list[ListedLanguage]:
    """The installed languages."""
    return [
        ListedLanguage(code=public_code(code), name=name_of(code), targets=sorted(map(public_code, [code, *targets])))
        for code, targets in context_of(request).catalog.targets().items()
    ]


@router.post("/translate_file", openapi_extra=documented(FileFields, MULTIPART))
async def translate_file(request: Request) -> TranslatedFile:
    """Translate a text, Markdown, HTML, SRT or PO file, and say where to download it."""
    fields = await admit(FileFields, request)
    uploaded, content = fields.file
    pipeline = context_of(request).pipeline()
    source, target = installed_pair(fields.source, fields.target, pipeline.catalog)
    document = await translate_document(pipeline, uploaded, content, Job(source, target))
    name = downloads.translated_name(uploaded, public_code(target))
    link = await downloads.keep(context_of(request).files, name, document.content)
    answer = TranslatedFile(translatedFileUrl=f"{request.base_url}download_file/{link}")
    if document.warnings:
        answer["warnings"] = answers.described(document.warnings)
    return answer


@router.get("/download_file/{link}", response_class=Response, responses={200: {"content": {downloads.BYTES: {}}}})
async def download_file(link: str, request: Request) -> Response:
    """A translated file. Its link is its key."""
    return await downloads.attachment(context_of(request).files, link)


@router.get("/frontend/settings")
async def frontend_settings(request: Request) -> FrontendSettings:
    """What a web page or an app needs to know before it translates."""
    context = context_of(request)
    target = next(iter(context.catalog.targets().get("en", ())), "en")
    return FrontendSettings(
        charLimit=context.settings.limits.max_characters,
        frontendTimeout=_TYPING_PAUSE_MS,
        apiKeys=context.access.has_keys,
        keyRequired=context.access.has_keys,
        suggestions=False,
        filesTranslation=True,
        supportedFilesFormat=list(SUFFIXES),
        language={
            "source": NamedLanguage(code=AUTO, name="Auto Detect"),
            "target": NamedLanguage(code=public_code(target), name=name_of(target)),
        },
    )
