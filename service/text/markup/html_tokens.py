"""HTML cut into tokens by a standard parser, with their places in the source and their part in a sentence."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from models.errors import LimitExceeded


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


MAX_DEPTH = 400  # whatever the limits are, since placing tags recurses
_KEPT_INLINE = _names("code kbd samp tt var svg math rt rp")
_KEPT_BLOCKS = _names("script style pre textarea template iframe noembed noframes xmp plaintext")
_INLINE = _KEPT_INLINE | _names(
    "a abbr acronym b bdi bdo big cite data del dfn em font i img input ins mark nobr q ruby s small span strike "
    "strong sub sup time u wbr"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_END_IMPLIED = _names("p li dt dd tr td th thead tbody tfoot option optgroup colgroup caption")
_COMMON_BLOCKS = _names("html head title body div form button label select table ul ol nav main header footer section")
ELEMENTS = _INLINE | _KEPT_BLOCKS | _VOID | _END_IMPLIED | _COMMON_BLOCKS
_NOSCRIPT = re.compile(r"(?:(?<=<)|(?<=</))noscript", re.IGNORECASE | re.ASCII)
_LINE_END = re.compile(r"\r\n?|\n")


class Token(NamedTuple):
    kind: Literal["text", "start", "end", "alone", "kept"]  # "kept" is a whole element that is not to be translated
    start: int
    end: int
    tag: str = ""
    is_untranslated: bool = False

    @property
    def is_inline(self) -> bool:
        return self.tag in _INLINE or not self.tag


def tokenize(html: str, max_depth: int) -> Iterator[Token]:
    """The tokens cover the source. Elements such as `p`, whose end tag may be left out, have tags that stand alone."""
    kept: Token | None = None
    inside: list[str] = []  # the elements that are open in it, itself first
    for token in _tokens(html):
        if kept and _ends_before(token, inside):
            yield kept._replace(kind="kept", end=token.start)
            kept, inside = None, []
        if kept is None and not (token.kind == "start" and token.is_untranslated):
            yield token._replace(kind="alone") if token.tag in _END_IMPLIED else token
            continue
        kept = kept or token
        if token.kind == "start" and not (inside[1:] and inside[-1] == token.tag and token.tag in _END_IMPLIED):
            inside.append(token.tag)
            check_depth(len(inside), max_depth)
        elif token.kind == "end" and token.tag in inside:
            del inside[len(inside) - 1 - inside[::-1].index(token.tag) :]
        if not inside:
            yield kept._replace(kind="kept", end=token.end)
            kept = None
    if kept:
        yield kept._replace(kind="kept", end=len(html))


def check_depth(depth: int, max_depth: int) -> None:
    if depth > max_depth:
        raise LimitExceeded(f"the HTML's elements nest deeper than the limit of {max_depth:,} (max_html_depth)")


def _ends_before(token: Token, inside: list[str]) -> bool:
    """Whether an element that lacks its end tag ends here: with its parent, or at the next of its kind."""
    if token.kind == "end":
        return token.tag not in inside and not token.is_inline and token.tag not in ("br", "p")
    return token.kind == "start" and inside == [token.tag] and token.tag in _END_IMPLIED


def _tokens(html: str) -> Iterator[Token]:
    import turbohtml  # on first use: it takes as long to import as the rest of the pipeline

    kinds = turbohtml.TokenType
    lines = [0, *(line_end.end() for line_end in _LINE_END.finditer(html))]
    position = 0
    # The parser reads `noscript` as a browser with scripts does, as raw text; under another name it is an element.
    for token in turbohtml.tokenize(_NOSCRIPT.sub("x-script", html), capture_source=True):
        if token.source is None or token.type == kinds.TEXT:
            continue
        start = lines[token.line - 1] + token.col
        if start > position:
            yield Token("text", position, start)
        position = _end_of(token.source, html, start)
        tag = token.tag or ""
        if token.type == kinds.END_TAG:
            yield Token("end", start, position, tag)
        elif token.type != kinds.START_TAG:
            yield Token("alone", start, position, tag)
        else:
            classes = (token.attr("class") or "").split()
            opts_out = (token.attr("translate") or "").lower() == "no" or "notranslate" in classes
            is_alone = tag in _VOID or (token.self_closing and tag not in _KEPT_BLOCKS)
            is_untranslated = opts_out or tag in _KEPT_INLINE or tag in _KEPT_BLOCKS
            yield Token("alone" if is_alone else "start", start, position, tag, is_untranslated)
    if position < len(html):
        yield Token("text", position, len(html))


def _end_of(source: str, html: str, start: int) -> int:
    """The parser gives a token's source with every line end as LF."""
    end = start
    for line in source.split("\n")[:-1]:
        end += len(line)
        end += 2 if html.startswith("\r\n", end) else 1
    return end + len(source.rpartition("\n")[2])
