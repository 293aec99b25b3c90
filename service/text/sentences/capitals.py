"""What a sentence's capitals mean. Models take most of them for names, so those that are not are lowered."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from models.translator import Span
from service.text.languages import Language, Languages
from service.text.lexicons import WORD_KINDS, Kind, Lexicon
from service.text.sentences.names import CAPITALISED, find_names
from service.text.sentences.stress import find_stressed, is_pronounceable
from service.text.typography import capitalise, recase

_WORD = re.compile(r"[^\W_]+")
_LOWER_CASE_WORD = re.compile(r"(?<![\w'-])[a-zß-ÿ]+")
_OPENS_A_PHRASE = re.compile(r"""(?:^|["“«(\[]|[:!?] ) ?$""")
_LONGER_NAME = re.compile(r"-| [A-ZÀ-Þ]")
_TWO_MORE_WORDS = re.compile(r" (l'|\w+ )[a-zß-ÿ]")
_LONGEST_NAME = 3  # words; "Salt Lake City" is no title


class Casing(NamedTuple):
    text: str  # as a model is shown it; only its case has changed
    is_shouting: bool = False
    stressed: Sequence[Span] = ()  # words that were in capitals for emphasis
    names: Sequence[str] = ()
    likely_names: Sequence[str] = ()
    plain_words: Sequence[str] = ()  # that are no names, but keep their capital, since models know them with it


def read_capitals(text: str, languages: Languages, lexicon: Lexicon | None, copied: Collection[str] = ()) -> Casing:
    """`copied` are plain words that a model has taken for names after all."""
    shouts = is_shouting(text)
    if shouts:
        text = sentence_case(text, languages)
    names, likely_names, plain_words, lowered = [], [], [], []
    if lexicon:
        words = list(CAPITALISED.finditer(text))
        names = find_names(words, lexicon, languages.source)
        likely_names = [word[0] for word in words if lexicon.kind(word[0]) is Kind.LIKELY_NAME]
        for word in _find_plain_words(text, words, names, lexicon, languages.source):
            if word[0] in lexicon.familiar and word[0] not in copied:
                plain_words.append(word[0])
            else:
                lowered.append(word.span())
    stressed = [] if shouts else find_stressed(text, names, languages)
    text = recase(text, stressed + lowered, str.lower)
    if stressed and stressed[0][0] == 0:
        text = capitalise(text)
    return Casing(text, shouts, stressed, names, likely_names, plain_words)


def is_shouting(text: str) -> bool:
    """Whether the text is in capitals, and not just an acronym."""
    return text.isupper() and sum(len(word) for word in _WORD.findall(text) if is_pronounceable(word)) > 3


def sentence_case(text: str, languages: Languages) -> str:
    lexicon = languages.lexicon

    def usual_case(match: re.Match[str]) -> str:
        word = match[0]
        if word == "I" and languages.source.code == "en":
            return word
        is_ending = len(word) <= 2 and text.endswith("'", 0, match.start())  # the LL of "WE'LL"
        if len(word) == 1 or is_ending:
            return word.lower()
        kind = lexicon.kind(word) if lexicon and word.isalpha() else None
        if kind is Kind.ACRONYM or not (is_pronounceable(word) or kind in WORD_KINDS):
            return word
        return word.capitalize() if kind in (Kind.NAME, Kind.PROPER) else word.lower()

    return capitalise(_WORD.sub(usual_case, text))


def _find_plain_words(
    text: str, words: Sequence[re.Match[str]], names: Collection[str], lexicon: Lexicon, language: Language
) -> list[re.Match[str]]:
    """Those of the capitalised words that owe their capital to a title, or to being the first of a phrase."""
    if language.capitalises_nouns:
        return []
    candidates = [word for word in words if word[0].istitle() and word[0] not in names]
    if not _is_title(text, words, lexicon):
        return [word for word in candidates if _opens_as_a_word(word, lexicon, language)]
    name_edges = {edge for word in words if word[0] in names for edge in (word.start() - 1, word.end() + 1)}
    apart = [word for word in candidates if name_edges.isdisjoint(word.span())]  # not the "New" of "New York"
    return [word for word in apart if lexicon.kind(word[0]) in WORD_KINDS]


def _is_title(text: str, words: Sequence[re.Match[str]], lexicon: Lexicon) -> bool:
    """A title has no full stop, and leaves only a few short words in lower case."""
    if len(words) < 2 or text.endswith("."):
        return False
    if len(words) <= _LONGEST_NAME and any(
        lexicon.kind(word[0]) is not Kind.ORDINARY for word in words if len(word[0]) > 2
    ):
        return False
    others = _LOWER_CASE_WORD.findall(text)
    return len(others) < len(words) and all(len(word) <= 4 for word in others)


def _opens_as_a_word(word: re.Match[str], lexicon: Lexicon, language: Language) -> bool:
    text = word.string
    if not _OPENS_A_PHRASE.search(text, max(0, word.start() - 3), word.start()):
        return False
    kind, rest = lexicon.kind(word[0]), text[word.end() :]
    if _LONGER_NAME.match(rest):
        return False
    has_object = (following := _TWO_MORE_WORDS.match(rest)) is not None and following[1].strip() in language.articles
    if kind is Kind.LIKELY_NAME:
        return has_object  # "Cook the rice"
    if kind is Kind.EITHER and text.endswith("."):  # a whole sentence may well begin with a name: "Price resigned."
        return has_object or rest.lstrip().startswith((".", ":", "(", "⟦"))
    return kind in WORD_KINDS
