"""Words in capitals for emphasis, as in "do NOT touch". A model would take them for acronyms, and copy them."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from models.translator import Alignment, Span
from service.text.languages import Languages
from service.text.lexicons import LONGEST_ACRONYM, Kind
from service.text.typography import recase

_WORD = re.compile(r"[^\W_]+")
_VOWEL = re.compile("[aeiouy]|[^\0-\x7f]", re.IGNORECASE)
_TWO_CAPITALS = re.compile(r"[A-ZÀ-Þ][A-ZÀ-Þ]")
_LETTER_OR_NUMERAL = re.compile(".|[IVXLC]+")


def find_stressed(text: str, names: Collection[str], languages: Languages) -> list[Span]:
    if not languages.source.stressed_words or not _TWO_CAPITALS.search(text):
        return []
    words = [word for word in _WORD.finditer(text) if word[0] not in names and _may_be_stressed(word[0], languages)]
    stressed = {word.span() for word in words if word[0].lower() in languages.source.stressed_words}
    if stressed:  # the writer does use capitals for stress
        longest_acronym = 2
    elif languages.lexicon:  # it has ruled out the acronyms that it knows
        longest_acronym = 4
    else:
        longest_acronym = LONGEST_ACRONYM
    stressed |= {word.span() for word in words if len(word[0]) > longest_acronym}
    for first, second in pairwise(words):
        are_neighbours = text[first.end() : second.start()] in (" ", "'")
        if are_neighbours and len(first[0] + second[0]) > LONGEST_ACRONYM + 1:
            stressed |= {first.span(), second.span()}
    return sorted(stressed)


def restore_stress(output: str, source: str, stressed: Sequence[Span], alignment: Alignment | None) -> str:
    """Put in capitals the words of a translation that stand for the stressed words of its source."""
    copies = {source[start:end].lower() for start, end in stressed}
    spans = {word.span() for word in _WORD.finditer(output) if word[0].lower() in copies}
    if alignment and alignment.target_words:
        columns = [
            column
            for column, (start, _) in enumerate(alignment.source_words)
            if any(first <= start < last for first, last in stressed)
        ]
        shares = [sum(weights[column] for column in columns) for weights in alignment.weights]
        least = 0.5 if spans else min(0.5, 0.8 * max(shares))  # some word must take the stress
        spans |= {word for word, share in zip(alignment.target_words, shares, strict=True) if share > least}
    return recase(output, spans, str.upper)


def is_pronounceable(word: str) -> bool:
    return word.isalpha() and _VOWEL.search(word) is not None


def _may_be_stressed(word: str, languages: Languages) -> bool:
    if not word.isupper() or not is_pronounceable(word) or _LETTER_OR_NUMERAL.fullmatch(word):
        return False
    return not languages.lexicon or languages.lexicon.kind(word) not in (Kind.NAME, Kind.ACRONYM)
