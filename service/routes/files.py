"""POST /v1/translate/file, whole or with progress."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Annotated

from fastapi import Form, Request, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, Json, PositiveInt
from typing_extensions import TypedDict

from service.context import context_of
from service.http.json_lines import LINES_RESPONSE, json_lines
from service.http.schema import api_router
from service.libretranslate.answers import described
from service.libretranslate.downloads import translated_name
from service.routes.translate import TranslateRequest, prepare
from service.text.documents import translate_document
from service.text.report import TranslationWarning

router = api_router("translate")


class FileRequest(BaseModel, extra="forbid", use_attribute_docstrings=True):
    file: UploadFile
    """UTF-8 text, Markdown, HTML, SRT or PO. Its name gives its format."""
    source: str | None = None
    """A language's code. If it is `auto` or absent, the file's language is detected."""
    target: str
    model: list[str] | None = None
    """A model's name; repeat the field for an ensemble."""
    beam_size: PositiveInt | None = None
    glossary: Json[dict[str, str]] | Annotated[str, Field(pattern=r"^\s*[^{\s]")] | None = None
    """A JSON object of terms and their translations, or the name of one of the server's glossaries."""


class FileResponse(TypedDict):
    """`content`, saved as UTF-8, is the translated file."""

    name: str
    content: str
    warnings: list[TranslationWarning]


Upload = Annotated[FileRequest, Form(media_type="multipart/form-data")]


@router.post("/v1/translate/file")
async def translate_upload(form: Upload, request: Request) -> FileResponse:
    """Translate a file, and keep its structure."""
    return await _translate(form, request)


@router.post("/v1/translate/file/stream", response_class=StreamingResponse, responses=LINES_RESPONSE)
async def stream_upload(form: Upload, request: Request) -> StreamingResponse:
    """The same, with progress: JSON lines of `done` and `total`, in characters, and last the answer or an `error`."""
    return await json_lines(_with_progress(form, request))


async def _with_progress(form: FileRequest, request: Request) -> AsyncGenerator[object]:
    progress: asyncio.Queue[dict[str, int] | None] = asyncio.Queue()
    work = asyncio.create_task(
        _translate(form, request, lambda done, total: progress.put_nowait({"done": done, "total": total}))
    )
    work.add_done_callback(lambda _: progress.put_nowait(None))
    try:
        while line := await progress.get():
            if progress.qsize() <= 1:  # a batch's parts all end at once
                yield line
        yield await work
    finally:
        work.cancel()


async def _translate(
    form: FileRequest, request: Request, on_progress: Callable[[int, int], None] | None = None
) -> FileResponse:
    options = TranslateRequest.model_construct(text=[], **form.model_dump(exclude={"file"}))
    pipeline, job = await prepare(options, context_of(request))
    uploaded = form.file.filename or ""
    document = await translate_document(pipeline, uploaded, await form.file.read(), job, on_progress)
    return FileResponse(
        name=translated_name(uploaded, job.target),
        content=document.content.decode(),
        warnings=described(document.warnings),
    )
