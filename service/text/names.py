"""Words that can be told to be names or codes by their spelling alone, and so must be copied."""

import re
from difflib import get_close_matches
from functools import cache
from unicodedata import normalize

from service.text.languages import Language
from service.text.spans import Kept

_WORD = re.compile(r"[\w\u0300-\u036f]+")
_CODE = re.compile(r"[^\W\d]+\d|[^\W\d]*[a-z][A-Z][a-z]|\d+[A-Za-z]+\d")  # A320, iPhone, 4x4
_CAPITALISED = re.compile(r"[A-ZÀ-Þ](?<![\w-].)(?<![«\"“:] .)(?<![\"“«].)[a-zß-ÿ]{2,24}(?![\w-])")
_COGNATE = 0.78  # the likeness of a word and a translation that resembles it, as "Norvégiens" and "Norwegians"
_TIME = re.compile(r"\d+h\d+")


def find_lost_names(source: str, output: str, language: Language) -> list[Kept]:
    if not _telltale(language).search(source):
        return []
    return [
        Kept(*word.span(), word[0])
        for word in _WORD.finditer(source)
        if _is_name(word[0], language) and output.count(word[0]) < source.count(word[0])
    ]


def find_doubtful_names(source: str, output: str, language: Language) -> list[Kept]:
    """Capitalised words with the language's own accents, of which the output has no trace. Models copy plain names
    well, but not these; yet they may also be words, as "Grèce" is."""
    if not language.letters or language.capitalises_nouns or source.isascii():
        return []
    words = [word for word in _CAPITALISED.finditer(source) if not word[0].isascii() and word[0] not in output]
    return [
        Kept(*word.span(), word[0])
        for word in words
        if (word.start() > 2 or _CAPITALISED.match(source, word.end() + 1)) and not _has_cognate(word[0], output)
    ]


def _has_cognate(word: str, output: str) -> bool:
    """What keeps the word's accents, as "Jéroms" does those of "Jérôme", may be only a bad copy."""
    accents = {letter for letter in word if not letter.isascii()}
    others = [_bare(other) for other in _WORD.findall(output) if accents.isdisjoint(other)]
    return bool(get_close_matches(_bare(word), others, 1, _COGNATE))


def _bare(text: str) -> str:
    return normalize("NFD", text).encode("ascii", "ignore").decode().lower()


def _is_name(word: str, language: Language) -> bool:
    if word.islower() and word.isalpha():
        return False
    if _CODE.match(word):
        return not _TIME.fullmatch(word)
    if language.letters is None or word.isascii() or not word[0].isupper():
        return False
    return any(not letter.isascii() and letter not in language.letters for letter in normalize("NFC", word).lower())


@cache
def _telltale(language: Language) -> re.Pattern[str]:
    """Finds the character that makes a word a name: a capital or a digit after a letter, or a foreign letter."""
    own = (language.letters or "") + (language.letters or "").upper()
    return re.compile(rf"[^a-z .,'{own}](?:(?<=[a-z][A-Z])|(?<=[A-Za-z][0-9])|(?<=[^\W\0-\x7f]|[\u0300-\u036f]))")
