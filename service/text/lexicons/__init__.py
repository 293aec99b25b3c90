"""What a capitalised word is, which its spelling does not tell: "Hélène" is copied, and "Désormais" translated.

A lexicon serves one direction, since "Munich" is copied into French but not into German. `build.py` derives them,
and `README.md` says from what.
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
    LIKELY_NAME = auto()  # also a word, as "Rose" is, or sometimes translated, as "Jordan" is: the model decides
    EITHER = auto()  # a word, and now and then a name, as "Price" is
    ORDINARY = auto()
    PROPER = auto()  # translated, and always capitalised: "Genève", "Monday"
    ACRONYM = auto()


WORD_KINDS = (Kind.ORDINARY, Kind.EITHER)
LONGEST_ACRONYM = 6
_SHORTEST_STEM, _LONGEST_ENDING = 5, 3


@dataclass(frozen=True, slots=True)
class Lexicon:
    words: frozenset[str]  # as `fold` writes them, since people leave accents out
    familiar: frozenset[str]  # the words that models have often seen with a capital
    kinds: dict[str, Kind]  # of the spellings with capitals of which `words` would give the wrong idea

    def kind(self, word: str) -> Kind:
        """Of a word that is capitalised, or in capitals."""
        if not word.isascii():
            word = unicodedata.normalize("NFC", word)
        known = self.kinds.get(word) or self.kinds.get(word.capitalize())
        return known or (Kind.ORDINARY if fold(word) in self.words else Kind.NAME)

    def knows(self, word: str) -> bool:
        """Also if it is a known word with a short ending, since no corpus has every form."""
        folded = fold(word)
        if folded in self.words or word.capitalize() in self.kinds:
            return True
        shortest = max(len(folded) - _LONGEST_ENDING, _SHORTEST_STEM)
        return any(folded[:length] in self.words for length in range(shortest, len(folded)))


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
    kinds = {word: kind for kind in Kind for word in lists.get(kind, ())}
    return Lexicon(frozenset(lists["words"]), frozenset(lists["familiar"]), kinds)
