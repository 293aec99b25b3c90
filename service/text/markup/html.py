"""HTML as one text with a line for each block. Tags are never rewritten: they come back as they were sent."""

import re
from html import unescape
from typing import NamedTuple

from models.errors import LimitExceeded
from service.text.languages import language
from service.text.layout import has_words
from service.text.markup.code_blocks import find_code_blocks
from service.text.markup.html_tokens import ELEMENTS, Token, check_depth, tokenize
from service.text.markup.marked import Mark, Marked
from service.text.spans import FILLER, blank, find_kept

_SPACE = " \t\n\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_LINE_MARK = re.compile(r"[-*+•] |[#>|]|&gt;|\d{1,3}[.)] ")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};?)")
_OVERLONG_REFERENCE = re.compile(r"&#[0-9]{100,}")  # `unescape` raises on these
_ATOMS = re.compile("[\U000f0000-\U0010ffff]+")
_SPECIAL = re.compile(rf"({_ATOMS.pattern}|(?<!\S)<[a-zà-ÿ']{{2,30}}(?: [a-zà-ÿ']{{1,30}}){{0,5}}>)")
_FIRST_ATOM, _LAST_ATOM = 0xF0000, 0x10FFFF


class _Element(NamedTuple):
    tag: str
    start: int  # in the HTML
    mark: Mark | None  # None for a block
    parts_before: int


def read_html(html: str, max_depth: int) -> Marked:
    return _Reader(html, max_depth).read()


class _Reader:
    """What is left alone inside a sentence, such as code or an image, becomes an atom: one private-use character,
    which the pipeline keeps like any other, and which is spelt as that element when the text is rendered."""

    def __init__(self, html: str, max_depth: int) -> None:
        self.html = html
        self.max_depth = max_depth
        self.parts: list[str] = []
        self.length = 0
        self.open: list[_Element] = []
        self.parents = [Mark(0, 0, "")]
        self.atoms: dict[str, str] = {}
        self.space = ""  # as written; it becomes one space if the line goes on
        self.line_has_text = False
        self.line_has_bare_words = False  # outside any link

    def read(self) -> Marked:
        tokens = list(tokenize(self.html, self.max_depth))
        # Clients also send Markdown and escaped plain text as HTML. With no blocks, their lines are the layout.
        read_words = self._markdown if all(token.is_inline for token in tokens) else self._text
        has_bare_bracket = False
        for token in tokens:
            source = self.html[token.start : token.end]
            if token.kind == "text":
                read_words(source)
                has_bare_bracket |= ">" in source
            elif not token.is_inline:
                self._break(source)
                self._track(token, None)
            else:
                self._go_on()
                self._inline(token, source)
        self._break("")
        self._close_to(0)
        spelling = _spelling(self.html) | {ord(atom): source for source, atom in self.atoms.items()}
        if has_bare_bracket and "&gt;" not in self.html:
            del spelling[ord(">")]  # it is harmless, and Markdown quotes with it
        return Marked("".join(self.parts), self.parents[0].children, spelling)

    def _markdown(self, source: str) -> None:
        position = 0
        for start, end in find_code_blocks(source):
            self._lines(source[position:start])
            self._break(source[start:end])
            position = end
        self._lines(source[position:])

    def _lines(self, source: str) -> None:
        position = 0
        for gap in _SPACES.finditer(source):
            breaks = gap[0].count("\n")
            is_after_sentence = source[gap.start() - 1 : gap.start()] in (".", "!", "?")
            if breaks > 1 or (breaks and (is_after_sentence or _LINE_MARK.match(source, gap.end()))):
                self._text(source[position : gap.end()])
                self._break("")
                position = gap.end()
        self._text(source[position:])

    def _text(self, source: str) -> None:
        content = source.lstrip(_SPACE)
        words = content.rstrip(_SPACE)
        self.space += source[: len(source) - len(content)]
        text = _SPACES.sub(" ", unescape(_OVERLONG_REFERENCE.sub("\ufffd", words)))
        if not text:
            return
        if self._begins_an_item(text):
            self._break("")
        self._go_on()
        for index, stretch in enumerate(_SPECIAL.split(text)):
            if index % 2 == 0 or stretch[1:-1] in ELEMENTS or (stretch[0] == "<" and "</" in text):
                self._append(stretch)
            elif stretch[0] == "<":  # words in angle brackets, which would be taken for a tag
                self.parents[-1].children.append(Mark(self.length, self.length + len(stretch) - 2, "&lt;", "&gt;"))
                self._append(stretch[1:-1])
            else:
                self._append(self._atom(stretch))
        self.line_has_bare_words |= has_words(text) and not self._is_in_link()
        self.space = content[len(words) :]

    def _inline(self, token: Token, source: str) -> None:
        if token.kind == "start":
            mark = Mark(self.length, self.length, source)
            self.parents[-1].children.append(mark)
            self.parents.append(mark)
            self._track(token, mark)
        elif token.kind == "end" and (element := self._track(token, None)) and element.mark:
            element.mark.closing = source
            self._make_atom_if_wordless(element, element.mark, token.end)
        elif token.kind == "kept" or (token.tag in ("img", "input") and self.line_has_text):
            self._append(self._atom(source))
        else:
            self._alone(source)

    def _track(self, token: Token, mark: Mark | None) -> _Element | None:
        """Follow the nesting. An end tag also ends the elements left open in its own, which it returns."""
        if token.kind == "start":
            self.open.append(_Element(token.tag, token.start, mark, len(self.parts)))
            check_depth(len(self.open), self.max_depth)
        elif token.kind == "end":
            for depth in reversed(range(len(self.open))):
                if (element := self.open[depth]).tag == token.tag:
                    self._close_to(depth)
                    return element
        return None

    def _is_in_link(self) -> bool:
        return any(element.tag == "a" for element in self.open)

    def _begins_an_item(self, text: str) -> bool:
        """Whether this is the next entry of a menu, made of links or of elements that touch, and no sentence."""
        starting = [parent for parent in self.parents[1:] if parent.start == self.length]
        if not starting or not self.line_has_text or not text[0].isupper():
            return False
        siblings = self.parents[-len(starting) - 1].children
        touches = len(siblings) > 1 and siblings[-2].start < siblings[-2].end == self.length
        return (touches and self.parts[-1][-1].isalnum()) or (self._is_in_link() and not self.line_has_bare_words)

    def _make_atom_if_wordless(self, element: _Element, mark: Mark, end: int) -> None:
        """A link that spells out an address, or a mention, is often cut into several elements."""
        if not 0 < mark.end - mark.start <= 2000:
            return
        text = "".join(self.parts[element.parts_before :])
        is_note = element.tag in ("sup", "sub") and not has_words(text)
        if "\n" not in text and (is_note or _is_all_kept(text) or _is_all_kept(_ATOMS.sub("atom", text))):
            del self.parts[element.parts_before :]
            self.length = mark.start
            self.parents[-1].children.pop()
            self._append(self._atom(self.html[element.start : end]))

    def _close_to(self, depth: int) -> None:
        for element in self.open[depth:]:
            if element.mark:
                self.parents.pop().end = self.length
        del self.open[depth:]

    def _go_on(self) -> None:
        space, self.space = self.space, ""
        if not self.line_has_text or self.parts[-1].endswith(" "):
            self._alone(space)
        elif space:
            self._append(" ")

    def _append(self, text: str) -> None:
        if text:
            self.parts.append(text)
            self.length += len(text)
            self.line_has_text = text != "\n"

    def _atom(self, source: str) -> str:
        if source not in self.atoms:
            if len(self.atoms) > _LAST_ATOM - _FIRST_ATOM:
                raise LimitExceeded(f"the HTML has over {len(self.atoms):,} different untranslated inline elements")
            self.atoms[source] = chr(_FIRST_ATOM + len(self.atoms))
        return self.atoms[source]

    def _alone(self, source: str) -> None:
        """Markup that holds no text. It clings to the element that it follows at once."""
        siblings = self.parents[-1].children
        if siblings and siblings[-1].end == self.length and len(siblings[-1].closing) < 1000:
            siblings[-1].closing += source
        elif source:
            siblings.append(Mark(self.length, self.length, source))

    def _break(self, source: str) -> None:
        if self.line_has_text:
            self._append("\n")
        self._alone(self.space + source)
        self.space, self.line_has_bare_words = "", False


def _is_all_kept(text: str) -> bool:
    kept = find_kept(text, language(""))
    return bool(kept) and not blank(text, kept).replace(FILLER, "").strip()


def _spelling(html: str) -> dict[int, str]:
    """Characters that the document writes as references are written so in its translation."""
    spelling = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
    for reference in sorted(set(_REFERENCE.findall(html))):
        character = unescape(reference)
        if len(character) == 1 and not (character.isascii() and character not in "\"'"):
            spelling[ord(character)] = reference
    return spelling | {ord("\n"): ""}
