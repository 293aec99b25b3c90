"""Names and codes, which must be copied. Some are told by their spelling, and the rest by a lexicon."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from unicodedata import normalize

from service.text.languages import Language, Languages
from service.text.lexicons import Kind, fold
from service.text.sentences.capitals import CAPITALISED
from service.text.spans import Kept

_WORD = re.compile(r"[\w\u0300-\u036f]+")
_CODE = re.compile(r"[^\W\d]+\d|[^\W\d]*[a-z][A-Z][a-z]|\d+[A-Za-z]+\d")  # A320, iPhone, 4x4
_TIME = re.compile(r"\d+h\d+")
_ALIKE = 0.5  # as "Jean" and "John" are


def respell(output: str, source: str, names: Sequence[str], languages: Languages) -> str:
    """Put back the names that a model has adapted or misspelt, as "Ellen" for "Hélène".

    This keeps the grammar that it wrote around them, which a placeholder would not.
    """
    missing = [name for name in names if not _holds(name, output)]
    if not missing or not (lexicon := languages.target_lexicon):
        return output
    kinds = {word: lexicon.kind(word) for word in CAPITALISED.findall(output) if not _holds(word, source)}
    for name in missing:
        likeness = {
            word: SequenceMatcher(None, fold(name), fold(word)).ratio()
            for word, kind in kinds.items()
            if kind in (Kind.NAME, Kind.EITHER) or fold(word) == fold(name)
        }
        if likeness and likeness[word := max(likeness, key=likeness.__getitem__)] >= _ALIKE:
            output = re.sub(rf"\b{word}\b", name, output)
            del kinds[word]
    return output


def find_lost_names(source: str, output: str, names: Sequence[str], language: Language) -> list[Kept]:
    """Those of `names`, and of the words that are plainly names, which the output lacks."""
    missing = {fold(name) for name in names if not _holds(name, output) and not _holds(name.upper(), output)}
    if not missing and not _telltale(language).search(source):
        return []
    return [
        Kept(*word.span(), word[0])
        for word in _WORD.finditer(source)
        if (missing and word[0][0].isupper() and fold(word[0]) in missing)
        or (_is_name(word[0], language) and output.count(word[0]) < source.count(word[0]))
    ]


def _holds(word: str, text: str) -> bool:
    start = text.find(word)
    while start >= 0 and text[start + len(word) : start + len(word) + 1].isalpha():
        start = text.find(word, start + 1)
    return start >= 0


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
