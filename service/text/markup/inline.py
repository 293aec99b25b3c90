"""The markup that plain text often has: Markdown's emphasis and links, paired tags, code blocks and wrapped lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from models.translator import Span
from service.text.markup.code_blocks import find_code_blocks, find_front_matter
from service.text.markup.marked import Mark, Marked, Wrap
from service.text.markup.wrapping import find_gaps, guess_gaps, split_lines

_MAX_DEPTH = 16
_HINT = re.compile(r"[*_~<\[$]")
_NAMES = {"link": "[", "end_link": "[", "bracket": "[", "field": "%"}  # by which an opening and a closing pair up
_TOKEN = re.compile(
    r"""(?P<skipped>`[^`\n]{1,500}`|://[^\s<>*\]]*|\{[^{}\n]{0,200}\}|\\.
          |<code>[^\n]{0,500}?</code>|(?<!\w)__\w{1,60}__(?!\w))
      | (?P<line_end>[\r\n])
      | <(?P<tag>[A-Za-z][\w:-]{0,40}|\d{1,2})(?:\s[^<>\n]{0,1000})?(?<!/)> | </(?P<end_tag>[\w:-]{1,41})>
      | \[(?P<code>[bius]|url|color|size|quote)(?:=[^\[\]\n]{1,1000})?\] | \[/(?P<end_code>[a-z]{1,5})\]
      | (?P<link>!?\[(?!\d+\]\[))  # but [2][3] are footnotes
      | (?P<end_link>\](?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\[[\w -]{1,40}\]))
      | (?P<bracket>\])
      | (?P<field>\[X\d{1,6}X\]|%\d\$s)
      | (?P<emphasis>\*++|_++|~~)""",
    re.VERBOSE,
)
_UNTRANSLATED_HTML = re.compile(r"\s*<(?:pre|script|style|!--)", re.IGNORECASE)


class _Edge(NamedTuple):
    """A stretch of the source that is set aside."""

    start: int
    end: int
    role: Literal["opening", "closing", "code", "gap"]


def read_text(text: str) -> Marked:
    """Text of unknown kind, where code blocks and wrapped lines are told by their looks."""
    return _read(text, find_code_blocks(text), guess_gaps(text))


def read_markdown(text: str) -> Marked:
    from markdown_it import MarkdownIt

    lines = split_lines(text)
    code, gaps = find_front_matter(text), []
    for block in MarkdownIt().enable("table").disable("inline").parse(text):
        own = lines[slice(*block.map)] if block.map else []
        if not own or (code and own[0].start < code[-1][1]):
            continue
        if block.type == "paragraph_open":
            gaps += find_gaps(pairwise(own))
        elif block.type in ("code_block", "fence") or _UNTRANSLATED_HTML.match(block.content):
            code.append((own[0].start, own[-1].end))
    return _read(text, code, gaps)


def _read(text: str, code: Sequence[Span], gaps: Sequence[Span]) -> Marked:
    if not (code or gaps or _HINT.search(text)):
        return Marked(text)
    edges = [
        *_paired_edges(text, code, gaps),
        *(_Edge(*block, "code") for block in code),
        *(_Edge(*gap, "gap") for gap in gaps),
    ]
    parts, position, length = [], 0, 0
    open_marks, wraps = [Mark(0, 0, "")], []
    for start, end, role in sorted(edges):
        if start < position:
            continue  # a gap inside code or a tag
        parts.append(text[position:start])
        length += start - position
        position = end
        if role == "gap":
            wraps.append(Wrap(length, text[start:end]))
            parts.append(" ")
            length += 1
        elif role == "closing":
            mark = open_marks.pop()
            mark.end, mark.closing = length, text[start:end]
        else:
            mark = Mark(length, length, text[start:end])
            open_marks[-1].children.append(mark)
            if role == "opening":
                open_marks.append(mark)
    return Marked("".join(parts) + text[position:], open_marks[0].children, wraps=wraps)


def _paired_edges(text: str, code: Sequence[Span], gaps: Sequence[Span]) -> Iterator[_Edge]:
    """Only markup that is closed on its own line counts. The rest stays in the text, where it is kept as it is."""
    in_gaps = {offset for gap in gaps for offset in range(*gap)}
    opened: list[tuple[str, re.Match[str]]] = []
    for token in _tokens_outside(text, code):
        kind = token.lastgroup or ""
        if kind == "skipped" or token.start() in in_gaps:
            continue
        if kind == "line_end":
            opened.clear()
            continue
        name = _NAMES.get(kind) or token[kind].lower()
        depths = [depth for depth, (other, _) in enumerate(opened) if other == name]
        if depths and _can_close(token, kind):
            opening = opened[depths[-1]][1]
            del opened[depths[-1] :]
            if kind != "bracket" and opening.end() < token.start():
                yield _Edge(*opening.span(), "opening")
                yield _Edge(*token.span(), "closing")
        elif _can_open(token, kind) and len(opened) < _MAX_DEPTH:
            opened.append((name, token))


def _tokens_outside(text: str, code: Sequence[Span]) -> Iterator[re.Match[str]]:
    position = 0
    for start, end in code:
        yield from _TOKEN.finditer(text, position, start)
        position = end
    yield from _TOKEN.finditer(text, position)


def _can_open(token: re.Match[str], kind: str) -> bool:
    before, after = _neighbours(token)
    if kind == "field":  # two that hug some words stand for tags, as in [X0X]Save[X10X]
        return not before.isalnum() and after.isalpha()
    if kind == "emphasis":
        return not before.isalnum() and not after.isspace() and after not in "./"
    return kind in ("tag", "code", "link")


def _can_close(token: re.Match[str], kind: str) -> bool:
    before, after = _neighbours(token)
    if kind in ("field", "emphasis"):
        return not before.isspace() and not after.isalnum()
    return kind not in ("tag", "code", "link")


def _neighbours(token: re.Match[str]) -> tuple[str, str]:
    start, end = token.span()
    return token.string[start - 1 : start] or " ", token.string[end : end + 1] or " "
