"""SubRip files. Numbers and times stay as they are written, and a cue keeps its number of lines."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import srt

from models.errors import InvalidInput
from service.text.documents.template import Template
from service.text.job import Job
from service.text.languages import Language, language
from service.text.markup.marked import Marked, Wrap
from service.text.markup.wrapping import breakable_spaces, take_nearest

_CONTENT_GROUP = 5
_LINE = re.compile(r"(?:\{\\[^{}\n]{0,100}\}|[ \t])*+([^\r\n]+)")  # after any position code, such as {\an8}
_TAG = re.compile(r"<[^<>]{0,200}>")
_NEW_VOICE = re.compile(r"[-–—♪#\[(]|[A-Z][A-Z ]{1,30}:")
_ENDLESS_RUN = re.compile(r"(?<!\s)\s{100}|(?<!\d)\d{100}")  # the library's time is quadratic in these


class _Speech(NamedTuple):
    """Lines of a cue that are read as one."""

    start: int
    end: int
    lines: list[str]


def read_srt(content: str, job: Job) -> Template:
    speeches = [speech for start, end in _cues(content) for speech in _speeches(content, start, end)]
    line_end = "\r\n" if "\r\n" in content else "\n"

    def fill(translations: Sequence[str]) -> str:
        parts: list[str] = []
        position = 0
        for (start, end, lines), translation in zip(speeches, translations, strict=True):
            if translation != " ".join(lines):
                parts += content[position:start], _wrap(translation, len(lines), line_end, language(job.target))
                position = end
        return "".join(parts) + content[position:]

    return Template([" ".join(speech.lines) for speech in speeches], fill)


def _wrap(text: str, line_count: int, line_end: str, target: Language) -> str:
    """Lines of about equal length. A text of too few words takes fewer."""
    spaces = breakable_spaces(text, target) if line_count > 1 else []
    places = [len(text) * number / line_count for number in range(1, line_count)][: len(spaces)]
    return Marked(text, wraps=sorted(Wrap(take_nearest(spaces, place), line_end) for place in places)).render()


def _cues(content: str) -> Iterator[tuple[int, int]]:
    body = content.rstrip() + "\n\n"
    position = run.start() if (run := _ENDLESS_RUN.search(body)) else 0
    while not run and (cue := srt.SRT_REGEX.match(body, position)):
        yield cue.start(_CONTENT_GROUP), min(cue.end(_CONTENT_GROUP), len(body) - 2)
        position = cue.end()
    if body[position:].strip():
        line = body.count("\n", 0, len(body) - len(body[position:].lstrip())) + 1
        raise InvalidInput(f"line {line} should begin a subtitle: a number, then '00:00:01,000 --> 00:00:02,000'")


def _speeches(content: str, start: int, end: int) -> list[_Speech]:
    speeches: list[_Speech] = []
    for line in _LINE.finditer(content, start, end):
        text = line[1].rstrip()
        span = line.start(1), line.start(1) + len(text)
        if not text:
            continue
        if speeches and _goes_on(speeches[-1].lines, content[speeches[-1].end : span[0]], text):
            speeches[-1] = _Speech(speeches[-1].start, span[1], [*speeches[-1].lines, text])
        else:
            speeches.append(_Speech(*span, [text]))
    return speeches


def _goes_on(lines: Sequence[str], gap: str, line: str) -> bool:
    if len(lines) >= 4 or gap.strip() or gap.count("\n") > 1:
        return False
    return not _TAG.sub("", lines[-1]).endswith(tuple(".!?…♪])")) and not _NEW_VOICE.match(_TAG.sub("", line))
