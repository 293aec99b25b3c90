"""Text and Markdown files. Unlike a request's text, they are often wrapped in the middle of their sentences."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from service.text.documents.template import Template
from service.text.documents.wrapping import wrap
from service.text.job import Job

_LINE_END = re.compile(r"(\r\n?|\n)")
_INDENT = " \t>"
_FINISHED = re.compile(r"""[.!?…:]["'”»)\]*_]{0,3}\s*$|  $|\\$|<br ?/?>$""")  # or with one of Markdown's hard breaks
_GOES_ON = re.compile(r"""["'“«(]? ?(?!\w{1,3}[.)] )\w""")
_WIDTHS = range(40, 121)  # at which people wrap text
_FULL = 0.8  # of the width


def read_text_file(content: str, job: Job) -> Template:
    return _template(content, set(_wrapped_lines(_LINE_END.split(content)[::2])), (), job)


def read_markdown(content: str, job: Job) -> Template:
    from markdown_it import MarkdownIt

    wrapped: set[int] = set()
    code: set[int] = set()
    for block in MarkdownIt().enable("table").disable("inline").parse(content):
        lines = range(*block.map or (0, 0))
        if block.type == "paragraph_open":
            wrapped.update(lines[:-1])
        elif block.type in ("code_block", "fence") or re.match(r"(?i)\s*<(?:pre|script|style|!--)", block.content):
            code.update(lines)
    return _template(content, wrapped, code, job)


def _wrapped_lines(lines: Sequence[str]) -> Iterator[int]:
    """The lines that end because the next word would not fit, in paragraphs that read as prose."""
    for _, group in groupby(range(len(lines)), key=lambda number: not lines[number].strip(_INDENT)):
        numbers = list(group)
        width = max(len(lines[number]) for number in numbers)
        full = {
            number: text
            for number, following in pairwise(numbers)
            if _GOES_ON.match(text := lines[following].lstrip(_INDENT))
            and len(lines[number]) + len(text.partition(" ")[0]) > _FULL * width
        }
        is_prose = any(text[0].islower() for text in full.values()) and _FINISHED.search(lines[numbers[-1]][-9:])
        if is_prose and width in _WIDTHS:
            yield from full


def _template(content: str, wrapped: Collection[int], code: Collection[int], job: Job) -> Template:
    """The pipeline keeps line breaks, so the file stays one text: a line for each run of wrapped lines."""
    parts = _LINE_END.split(content)
    lines, ends = parts[::2], [*parts[1::2], ""]
    runs: list[list[int]] = [[]]
    for number, line in enumerate(lines):
        runs[-1].append(number)
        if number not in wrapped or _FINISHED.search(line[-9:]):
            runs.append([])
    runs.pop()
    texts = [
        "" if first in code else " ".join([lines[first], *(lines[number].lstrip(_INDENT) for number in rest)])
        for first, *rest in runs
    ]

    def restore(run: list[int], text: str, translation: str) -> str:
        if translation == text:
            return "".join(lines[number] + ends[number] for number in run)
        indents = [lines[number].removesuffix(lines[number].lstrip(_INDENT)) for number in run[1:]]
        return wrap(translation, [ends[run[0]] + indent for indent in indents], job.target) + ends[run[-1]]

    return Template(["\n".join(texts)], lambda whole: "".join(map(restore, runs, texts, whole[0].split("\n"))))
