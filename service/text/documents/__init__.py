"""Files: each format gives its texts to the pipeline, and takes their translations back into its own structure."""

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import replace
from io import BytesIO
from operator import itemgetter
from pathlib import PurePath
from typing import NamedTuple

from models.errors import InvalidInput, Unsupported
from models.textfiles import decode_lines
from service.text.documents.catalogues import read_po
from service.text.documents.pages import read_page
from service.text.documents.subtitles import read_srt
from service.text.documents.template import Template
from service.text.job import Job
from service.text.offload import compute
from service.text.pipeline import Pipeline
from service.text.results import Notice

_READERS: dict[str, Callable[[str, Job], Template]] = {
    ".txt": lambda content, _: Template([content], itemgetter(0), "text"),
    ".md": lambda content, _: Template([content], itemgetter(0), "markdown"),
    ".html": read_page,
    ".htm": read_page,
    ".srt": read_srt,
    ".po": read_po,
    ".pot": read_po,
}
SUFFIXES = tuple(_READERS)


class Document(NamedTuple):
    content: bytes
    warnings: list[Notice]


async def translate_document(
    pipeline: Pipeline,
    filename: str,
    content: bytes,
    job: Job,
    on_progress: Callable[[int, int], None] | None = None,
    suffix: str | None = None,
) -> Document:
    """`suffix`, or else the name's, gives the format. A language is detected once, for the whole file."""
    read = _READERS.get(suffix or PurePath(filename).suffix.lower())
    if read is None:
        raise Unsupported(f"cannot tell the format of '{filename}'; the formats are: {', '.join(SUFFIXES)}")
    if job.is_detailed:
        raise InvalidInput("n-best lists, rescoring, alignments and derivations are for plain text, not for documents")
    body = await compute(len(content), "".join, decode_lines(BytesIO(content), filename, keep_ends=True))
    if pipeline.limits:
        pipeline.limits.check("max_characters", len(body), "characters to translate")
    line_end = "\r" if "\r" in body and "\n" not in body else "\n"  # the parsers do not know CR alone
    try:
        template = await compute(len(body), read, body.replace(line_end, "\n"), job)
    except InvalidInput as error:
        raise InvalidInput(f"{filename}: {error}") from None
    job, warnings = await pipeline.with_source(template.texts, replace(job, format=template.format))
    parts: list[list[str]] = [[] for _ in template.texts]
    async for item, translation, done, total in pipeline.stream(template.texts, job, is_watched=bool(on_progress)):
        parts[item].append(translation.text)
        warnings += translation.warnings
        if on_progress:
            on_progress(done, total)
    translated = await compute(len(body), template.fill, ["".join(item) for item in parts])
    encoding = "utf-8-sig" if content.startswith(BOM_UTF8) else "utf-8"
    return Document(translated.replace("\n", line_end).encode(encoding), warnings)
