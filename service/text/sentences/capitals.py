"""What a sentence's capitals mean. Models take most of them for names, so those that mean something else are lowered."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from models.translator import Alignment, Span
from service.text.languages import Language, Languages
from service.text.lexicons import Kind, Lexicon
from service.text.typography import capitalise

CAPITALISED = re.compile(r"[A-ZÀ-ÖØ-ÞŒ](?<!\w.)(?:[a-zß-öø-ÿœ]+|[A-ZÀ-ÖØ-ÞŒ]+)\b")
_WORD = re.compile(r"[^\W_]+")
_LOWER_CASE_WORD = re.compile(r"(?<![\w-])[a-zß-ÿ]{5}")  # titles leave only short words so
_OPENS = re.compile(r"""(?:^|["“«(\[]|[:!?] ) ?$""")
_VOWEL = re.compile("[aeiouy]|[^\0-\x7f]", re.IGNORECASE)
_TWO_CAPITALS = re.compile(r"[A-ZÀ-Þ][A-ZÀ-Þ]")
_LONGEST_ACRONYM = 6
_WORDS = (Kind.FAMILIAR, Kind.ORDINARY)


class Casing(NamedTuple):
    text: str  # as a model is shown it; only its case has changed
    is_shouting: bool = False
    stressed: Sequence[Span] = ()  # words that were in capitals for emphasis
    names: Sequence[str] = ()
    possible_names: Sequence[str] = ()


def read_capitals(text: str, languages: Languages, is_tokenised: bool) -> Casing:
    lexicon = None if is_tokenised else languages.lexicon
    shouts = is_shouting(text)
    text = sentence_case(text, languages) if shouts else text
    names, possible_names, lowered = _classify(text, lexicon, languages.source) if lexicon else ([], [], [])
    stressed = [] if shouts else _find_stressed(text, names, languages)
    if stressed or lowered:
        starts_with_capital = text[0].isupper()
        text = _recase(text, stressed + lowered, to_upper=False)
        if starts_with_capital and stressed and stressed[0][0] == 0:
            text = capitalise(text)
    return Casing(text, shouts, stressed, names, possible_names)


def is_shouting(text: str) -> bool:
    """Whether the text is in capitals, and not just an acronym."""
    return text.isupper() and sum(len(word) for word in _WORD.findall(text) if _is_pronounceable(word)) > 3


def sentence_case(text: str, languages: Languages) -> str:
    lexicon = languages.lexicon

    def recase(match: re.Match[str]) -> str:
        word = match[0]
        if word == "I" and languages.source.code == "en":
            return word
        if len(word) == 1 or text.endswith("'", 0, match.start()) > (len(word) > 2):
            return word.lower()
        kind = lexicon.kind(word) if lexicon and word.isalpha() else None
        if kind is Kind.ACRONYM or not (_is_pronounceable(word) or kind in _WORDS):
            return word
        return word.capitalize() if kind in (Kind.NAME, Kind.PROPER) else word.lower()

    return capitalise(_WORD.sub(recase, text))


def restore_stress(output: str, casing: Casing, alignment: Alignment | None) -> str:
    """Put in capitals the words of a translation that stand for the stressed words of its source."""
    stressed = {casing.text[start:end].lower() for start, end in casing.stressed}
    spans = {word.span() for word in _WORD.finditer(output) if word[0].lower() in stressed}
    if alignment and alignment.target_words:
        columns = [
            column
            for column, (start, _) in enumerate(alignment.source_words)
            if any(first <= start < last for first, last in casing.stressed)
        ]
        shares = [sum(weights[column] for column in columns) for weights in alignment.weights]
        least = 0.5 if spans else min(0.5, 0.8 * max(shares))
        spans |= {word for word, share in zip(alignment.target_words, shares, strict=True) if share > least}
    return _recase(output, spans, to_upper=True)


def _classify(text: str, lexicon: Lexicon, language: Language) -> tuple[list[str], list[str], list[Span]]:
    """The names, the words that may be names, and the words whose capital is only that of a title or a first word."""
    names, possible_names, lowered = [], [], []
    is_title = not _LOWER_CASE_WORD.search(text)
    name_end = -2
    for match in CAPITALISED.finditer(text):
        word, (start, end) = match[0], match.span()
        kind, is_upper = lexicon.kind(word), word[1].isupper()
        follows_name = start == name_end + 1
        follows_title = start > 1 and text[max(0, start - 6) : start].rstrip(". ").rpartition(" ")[2] in language.titles
        if (
            follows_title
            or (kind is Kind.NAME and len(word) > (_LONGEST_ACRONYM if is_upper else 2))
            or (follows_name and kind is Kind.ORDINARY and (is_upper or not is_title))
        ):
            names.append(word)
            name_end = end
        elif kind is Kind.EITHER and not is_upper:
            possible_names.append(word)
        elif kind in _WORDS and not is_upper and not follows_name and not language.capitalises_nouns:
            following = CAPITALISED.match(text, end + 1)
            if _OPENS.search(text, max(0, start - 3), start):
                if kind is Kind.ORDINARY and (is_title or not following):
                    lowered.append((start, end))
            elif is_title and TITLES and (text[0].isupper()):
                lowered.append((start, end))
    return names, possible_names, lowered


TITLES = True


def _find_stressed(text: str, names: Sequence[str], languages: Languages) -> list[Span]:
    """The words that are in capitals for emphasis, in a text that is not. A model would take them for acronyms."""
    if not _TWO_CAPITALS.search(text) or not (short_words := languages.source.stressed_words):
        return []
    lexicon = languages.lexicon
    words = [word for word in _WORD.finditer(text) if word[0].isupper() and _is_pronounceable(word[0])]
    words = [
        word
        for word in words
        if not re.fullmatch(".|[IVXLC]+", word[0])
        and word[0] not in names
        and not (lexicon and lexicon.kind(word[0]) in (Kind.NAME, Kind.ACRONYM))
    ]
    known = {word.span() for word in words if word[0].lower() in short_words}
    stressed = known | {
        word.span() for word in words if len(word[0]) > (2 if known else 4 if lexicon else _LONGEST_ACRONYM)
    }
    for first, second in pairwise(words):
        if text[first.end() : second.start()] in (" ", "'") and len(first[0] + second[0]) > _LONGEST_ACRONYM + 1:
            stressed |= {first.span(), second.span()}
    return sorted(stressed)


def _recase(text: str, spans: Iterable[Span], to_upper: bool) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + (text[start:end].upper() if to_upper else text[start:end].lower()) + text[end:]
    return text


def _is_pronounceable(word: str) -> bool:
    return word.replace("'", "").isalpha() and _VOWEL.search(word) is not None
