"""The markup that plain text often has: Markdown's emphasis and links, and paired tags as in subtitles."""

import re

from service.text.layout import code_blocks
from service.text.markup.marked import Mark, Marked

_MAX_DEPTH = 16
_HINT = re.compile(r"[*_~<\[$]")
_NAMES = {"link": "[", "end_link": "[", "bracket": "[", "field": "%"}  # by which an opening and a closing pair up
_TOKEN = re.compile(
    r"""(?P<skipped>`[^`\n]{1,500}`|://[^\s<>*\]]*|\{[^{}\n]{0,200}\}|\\.
          |<code>[^\n]{0,500}?</code>|(?<!\w)__\w{1,60}__(?!\w))
      | (?P<line_end>\n)
      | <(?P<tag>[A-Za-z][\w:-]{0,40}|\d{1,2})(?:\s[^<>\n]{0,1000})?(?<!/)> | </(?P<end_tag>[\w:-]{1,41})>
      | \[(?P<code>[bius]|url|color|size|quote)(?:=[^\[\]\n]{1,1000})?\] | \[/(?P<end_code>[a-z]{1,5})\]
      | (?P<link>!?\[) | (?P<end_link>\](?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\[[\w -]{1,40}\]))
      | (?P<bracket>\])
      | (?P<field>\[X\d{1,6}X\]|%\d\$s)
      | (?P<emphasis>\*++|_++|~~)""",
    re.VERBOSE,
)


def read_text(text: str) -> Marked:
    """Only markup that is closed on its own line counts. The rest stays in the text, where it is kept as it is."""
    if not _HINT.search(text):
        return Marked(text)
    edges = sorted(_paired_edges(text))
    parts, position, removed = [], 0, 0
    open_marks = [Mark(0, 0, "")]
    for start, end, opens in edges:
        parts.append(text[position:start])
        if opens:
            mark = Mark(start - removed, 0, text[start:end])
            open_marks[-1].children.append(mark)
            open_marks.append(mark)
        else:
            mark = open_marks.pop()
            mark.end, mark.closing = start - removed, text[start:end]
        position, removed = end, removed + end - start
    return Marked("".join(parts) + text[position:], open_marks[0].children)


def _paired_edges(text: str) -> list[tuple[int, int, bool]]:
    """The place of each opening and closing, and which of the two it is."""
    edges: list[tuple[int, int, bool]] = []
    opened: list[tuple[str, re.Match[str]]] = []
    position = 0
    for block_start, block_end in [*code_blocks(text), (len(text), len(text))]:
        for token in _TOKEN.finditer(text, position, block_start):
            kind = token.lastgroup or ""
            if kind == "line_end":
                opened.clear()
            elif kind != "skipped":
                name = _NAMES.get(kind) or token[kind].lower()
                names = [name for name, _ in opened]
                if _can_close(token, kind) and name in names:
                    depth = len(names) - 1 - names[::-1].index(name)
                    opening = opened[depth][1]
                    del opened[depth:]
                    if kind != "bracket" and opening.end() < token.start():
                        edges += (*opening.span(), True), (*token.span(), False)
                elif _can_open(token, kind) and len(opened) < _MAX_DEPTH:
                    opened.append((name, token))
        position = block_end
    return edges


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
