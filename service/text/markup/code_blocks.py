"""The blocks of a plain text that are code, as Markdown writes them."""

import re
from collections.abc import Iterator

from models.translator import Span

_FRONT_MATTER = re.compile(r"---\r?\n[a-z][\w-]*:\s.{0,10000}?^---(?=\r?$)", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*$", re.MULTILINE)
_INDENTED = re.compile(r"(?:\A|(?<=\n\n)|(?<=\n\r\n))(?: {4}|\t).*+(?:(?:\r?\n)++(?: {4}|\t).*+)*+")
_READS_AS_CODE = re.compile(
    r"[\w)\]] [-+:=]?= \S|\w\((?!e?s\))| \{\r?$"  # an assignment, a call, a block
    r"|^[ \t]++(?:\$|sudo|pip|npm|git|cd|curl|docker|import|def) [\w./~-]",
    re.MULTILINE,
)
_READS_AS_PROSE = re.compile(
    r"^[ \t]++(?:[^\W\d_][^\n#]*[.!?]\r?$"  # a sentence's end
    r"|[A-ZÀ-Þ][a-zß-ÿ]*+ [a-zß-ÿ]"  # its beginning
    r"""|[^\n#"/]*?(?<!\S)(?:[^\W\d_]++ ){4}[^\W\d_])""",  # five words in a row, before any comment or string
    re.MULTILINE,
)


def find_front_matter(text: str) -> list[Span]:
    return [front.span()] if (front := _FRONT_MATTER.match(text)) else []


def find_code_blocks(text: str) -> list[Span]:
    """Front matter, fenced code, and indented blocks that read as code, since people also indent prose."""
    if "\n" not in text:
        return []
    blocks: list[Span] = []
    for start, end in sorted([*find_front_matter(text), *_fenced(text), *_indented(text)]):
        if not blocks or start >= blocks[-1][1]:
            blocks.append((start, end))
    return blocks


def _fenced(text: str) -> Iterator[Span]:
    if "```" not in text and "~~~" not in text:
        return
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[0].strip().startswith(opening[1]):
            yield opening.start(), fence.end()
            opening = None


def _indented(text: str) -> Iterator[Span]:
    if "    " not in text and "\t" not in text:
        return
    for block in _INDENTED.finditer(text):
        if _READS_AS_CODE.search(block[0]) and not _READS_AS_PROSE.search(block[0]) and "```" not in block[0]:
            yield block.span()
