"""Names and codes, which must be copied. Some are told by their spelling, and the rest by a lexicon."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from unicodedata import is_normalized, normalize

from service.text.languages import Language, Languages
from service.text.lexicons import LONGEST_ACRONYM, WORD_KINDS, Kind, Lexicon, fold
from service.text.spans import Kept

CAPITALISED = re.compile(r"[A-ZÀ-ÖØ-ÞŒ](?<!\w.)(?:[a-zß-öø-ÿœ]+|[A-ZÀ-ÖØ-ÞŒ]+)\b")  # or all in capitals
_WORD = re.compile(r"[\w\u0300-\u036f]+")
_CODE = re.compile(r"[^\W\d]+\d|[^\W\d]*[a-z][A-Z][a-z]|\d+[A-Za-z]+\d")  # A320, iPhone, 4x4
_TIME = re.compile(r"\d+h\d+")
_SHORTEST_STEM = 4
_ALIKE = 0.5  # as "Jean" and "John" are


def find_names(words: Sequence[re.Match[str]], lexicon: Lexicon, language: Language) -> list[str]:
    """Those of a sentence's `CAPITALISED` words that must be copied."""
    names, name_end = [], -2
    for word in words:
        if _is_name(word, lexicon, language, follows_name=word.start() == name_end + 1):
            names.append(word[0])
            name_end = word.end()
    return names


def respell(output: str, source: str, names: Sequence[str], languages: Languages) -> str:
    """Put back the names that a model has adapted or misspelt, as "Ellen" for "Hélène".

    This keeps the grammar that it wrote around them, which a placeholder would not.
    """
    missing = _missing(names, output)
    if not missing or not (lexicon := languages.target_lexicon):
        return output
    new_words = dict.fromkeys(word for word in CAPITALISED.findall(output) if not holds(word, source))
    for name in missing:
        likeness = {
            word: SequenceMatcher(None, fold(name), fold(word)).ratio()
            for word in new_words
            if lexicon.kind(word) in (Kind.NAME, Kind.LIKELY_NAME) or fold(word) == fold(name)
        }
        closest = max(likeness, key=lambda word: likeness[word], default=None)
        if closest and likeness[closest] >= _ALIKE:
            output = re.sub(rf"\b{closest}\b", name, output)
            del new_words[closest]
    return output


def find_lost_names(source: str, output: str, names: Sequence[str], languages: Languages) -> list[Kept]:
    """Those of `names`, and of the words that are plainly names, which the output lacks."""
    language = languages.source
    missing = {fold(name) for name in _missing(names, output) if not _has_cognate(name, output, languages)}
    if not missing and not _telltale(language).search(source):
        return []

    def is_lost(word: str) -> bool:
        if word[0].isupper() and fold(word) in missing:
            return True
        is_decomposed = not is_normalized("NFC", word) and normalize("NFC", word) in names  # and a model composes it
        return (is_decomposed or _is_spelt_as_name(word, language)) and output.count(word) < source.count(word)

    return [Kept(*word.span(), word[0]) for word in _WORD.finditer(source) if is_lost(word[0])]


def holds(word: str, text: str) -> bool:
    """Whether the text has the capitalised word, and not just a longer one."""
    start = text.find(word)
    while start >= 0 and text[start + len(word) : start + len(word) + 1].isalpha():
        start = text.find(word, start + 1)
    return start >= 0


def _is_name(match: re.Match[str], lexicon: Lexicon, language: Language, follows_name: bool) -> bool:
    word, kind = match[0], lexicon.kind(match[0])
    if kind is Kind.NAME and len(word) > (LONGEST_ACRONYM if word.isupper() else 2):
        return True
    if _follows_title(match, language):
        return not (kind is Kind.ORDINARY and word in lexicon.familiar)  # not "Mr President"
    if not follows_name or word.capitalize() in lexicon.familiar:
        return False
    return kind is Kind.EITHER or (kind is Kind.ORDINARY and word.isupper())  # "Jean Boulanger", "Anne BRUNE"


def _has_cognate(name: str, output: str, languages: Languages) -> bool:
    """Whether a real word stands for it, as "Canadian" does for "du Canada", and "Saturne" for "Saturn"."""
    own, other = languages.lexicon, languages.target_lexicon
    if not own or not other or own.kind(name) is not Kind.NAME:
        return False
    stem = fold(name)[: max(_SHORTEST_STEM, len(name) - 2)]
    alike = (word for word in _WORD.findall(output) if fold(word).startswith(stem) and fold(word) != fold(name))
    return any(other.kind(word) in (*WORD_KINDS, Kind.PROPER) for word in alike)


def _missing(names: Sequence[str], output: str) -> list[str]:
    return [name for name in names if not holds(name, output) and not holds(name.upper(), output)]


def _follows_title(word: re.Match[str], language: Language) -> bool:
    before = word.string[max(0, word.start() - 6) : word.start()]
    return before.rstrip(". ").rpartition(" ")[2] in language.titles


def _is_spelt_as_name(word: str, language: Language) -> bool:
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
