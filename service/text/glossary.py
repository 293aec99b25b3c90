"""Terms whose translation the caller dictates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from models.errors import InvalidInput
from service.text.spans import Kept
from service.text.typography import normalise

MAX_TERM_CHARACTERS = 200
# Chinese and Japanese have no spaces, so there each character is a token.
_TOKEN = re.compile(r"(?:[^\W\u3040-\u9fff]|[\u0300-\u036f])+|\S")


@dataclass(slots=True)
class _Node:
    """A trie of terms, by lower-case token."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)  # by the term's own spelling


class Glossary:
    """Matches whole words, the longest term first. A term in lower case matches any case; others match their own."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._root = _Node()
        for term, translation in terms.items():
            if not term.strip() or not translation.strip():
                raise InvalidInput(f"the glossary entry {term[:40]!r}: {translation[:40]!r} has an empty side")
            if max(len(term), len(translation)) > MAX_TERM_CHARACTERS:
                raise InvalidInput(f"the glossary entry {term[:40]!r} has over {MAX_TERM_CHARACTERS} characters")
            node, tokens = self._root, _TOKEN.findall(normalise(term))
            for token in tokens:
                node = node.following.setdefault(token.lower(), _Node())
            node.translations[" ".join(tokens)] = " ".join(translation.splitlines()).strip()

    def find(self, line: str, kept: Sequence[Kept]) -> list[Kept]:
        """The terms of a line. One may hold a `kept` span, as "C++" does, but not lie in one, as in an address."""
        matches = list(_TOKEN.finditer(line))
        tokens = [normalise(match[0]) for match in matches]
        inside = bytearray(len(line) + 1)
        for start, end, _ in kept:
            inside[start + 1 : end] = b"\1" * (end - start - 1)
        terms, first = [], 0
        while first < len(tokens):
            node, last, found = self._root, first, None
            while last < len(tokens) and (following := node.following.get(tokens[last].lower())):
                node, last = following, last + 1
                if node.translations and not inside[matches[first].start()] and not inside[matches[last - 1].end()]:
                    translation = _translation(node.translations, " ".join(tokens[first:last]))
                    found = (last, translation) if translation else found
            if found:
                terms.append(Kept(matches[first].start(), matches[found[0] - 1].end(), found[1]))
            first = found[0] if found else first + 1
        return terms


def _translation(translations: Mapping[str, str], written: str) -> str | None:
    if written in translations:
        return translations[written]
    if written.isupper() and len(written) > 1:
        term, translation = next(iter(translations.items()))
        return translation.upper() if term.islower() else translation
    return translations.get(written.lower())
