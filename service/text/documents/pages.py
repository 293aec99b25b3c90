"""HTML files. Unlike a fragment, a page declares its language, and has text in attributes that must follow the rest."""

import re
from collections.abc import Iterator, Sequence

from models.translator import Span
from service.text.documents.template import Template
from service.text.job import Job
from service.text.markup.html_tokens import MAX_DEPTH, tokenize

_LANGUAGE = re.compile(r"""(<html\b[^<>]{0,1000}?\slang\s?=\s?["']?)[\w-]+""", re.IGNORECASE)
_CHARSET = re.compile(r"""(<meta\b[^<>]{0,1000}?charset\s?=\s?["']?)(?!utf-?8)[\w-]+""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<=[\s"'])([\w:-]++)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]++)""")
_READ_BY_PEOPLE = {"alt", "title", "placeholder", "aria-label"}


def read_page(content: str, job: Job) -> Template:
    values = list(dict.fromkeys(content[start:end] for start, end in _texts_in_attributes(content)))
    fragments = [_unquoted(value).replace("<", "&lt;") for value in values]

    def fill(translations: Sequence[str]) -> str:
        page, *translated = translations
        changed = {
            value: _quoted(new) for value, old, new in zip(values, fragments, translated, strict=True) if new != old
        }
        parts: list[str] = []
        position = 0
        for start, end in _texts_in_attributes(page) if changed else ():
            parts += page[position:start], changed.get(page[start:end], page[start:end])
            position = end
        page = _LANGUAGE.sub(lambda match: match[1] + job.target, "".join(parts) + page[position:], count=1)
        return _CHARSET.sub(r"\1utf-8", page, count=1)

    return Template([content, *fragments], fill, "html")


def _texts_in_attributes(html: str) -> Iterator[Span]:
    """The places of the values that people read, with their quotation marks."""
    for token in tokenize(html, MAX_DEPTH):
        if token.kind in ("start", "alone") and token.tag and not token.is_untranslated:
            attributes = list(_ATTRIBUTE.finditer(html, token.start, token.end))
            values = {attribute[1].lower(): _unquoted(attribute[2]).lower() for attribute in attributes}
            names = _READ_BY_PEOPLE
            if token.tag == "meta":
                names = {"content"} if values.get("name") == "description" else set()
            elif token.tag == "input" and values.get("type") in ("submit", "button", "reset") and "name" not in values:
                names = {*names, "value"}  # with a name, the value is also sent to a server
            yield from (attribute.span(2) for attribute in attributes if attribute[1].lower() in names)


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] in "\"'" else value


def _quoted(fragment: str) -> str:
    escaped = fragment.replace('"', "&quot;")
    return f'"{escaped}"'
