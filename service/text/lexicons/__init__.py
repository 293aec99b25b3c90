"""What a capitalised word is, which its spelling does not tell: "Hélène" is copied, and "Désormais" translated.

A lexicon serves one direction, since "Munich" is copied into French but not into German. `build.py` derives them.
"""

import json
import lzma
import unicodedata
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from pathlib import Path


class Kind(StrEnum):
    NAME = auto()  # to be copied; so is any word that the corpus lacks
    EITHER = auto()  # a name or a word, as "Rose" and "Jordan" are; the model decides
    PROPER = auto()  # translated, and always capitalised: "Genève", "Monday"
    FAMILIAR = auto()  # an ordinary word that models have often seen with a capital
    ORDINARY = auto()  # one that they know better in lower case
    ACRONYM = auto()


@dataclass(frozen=True, slots=True)
class Lexicon:
    words: frozenset[str]  # as `fold` writes them, since people leave accents out
    kinds: dict[str, Kind]  # of the spellings with capitals of which `words` would give the wrong idea

    def kind(self, word: str) -> Kind:
        """Of a word that is capitalised, or in capitals."""
        if not word.isascii():
            word = unicodedata.normalize("NFC", word)
        known = self.kinds.get(word) or self.kinds.get(word.capitalize())
        return known or (Kind.ORDINARY if fold(word) in self.words else Kind.NAME)


def fold(word: str) -> str:
    """In lower case, without accents."""
    word = word.lower()
    if word.isascii():
        return word
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


def path_of(source: str, target: str) -> Path:
    return Path(__file__).with_name(f"{source}-{target}.json.xz")


@cache
def find_lexicon(source: str, target: str) -> Lexicon | None:
    """That of the source language's words."""
    if not (path := path_of(source, target)).exists():
        return None
    lists = json.loads(lzma.decompress(path.read_bytes()))
    return Lexicon(frozenset(lists.pop("words")), {word: Kind(kind) for kind in lists for word in lists[kind]})
