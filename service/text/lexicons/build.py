"""Derives a language pair's two lexicons from a parallel corpus. Nothing of it is kept but single words.

python -m service.text.lexicons.build en fr CORPUS.tsv...
"""

import json
import lzma
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import click
from babel import Locale

from models.textfiles import read_lines
from service.text.languages import language
from service.text.lexicons import WORD_KINDS, Kind, fold, path_of

_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = re.compile(r"(?<!\w)[A-ZÀ-ÞŒ][a-zß-ÿœ]+\b(?= (?P<following>[A-ZÀ-Þ][a-zß-ÿ]+)|)")
_FAMILIAR_USES = 50  # after which a model knows a spelling


@dataclass(slots=True)
class Uses:
    """Those of one capitalised word."""

    total: int = 0
    copied: int = 0  # into the translation
    opening: int = 0  # as the first word of a sentence, and not of a longer name
    opening_and_copied: int = 0
    surnames: set[str] = field(default_factory=set)  # the capitalised words that it is copied with


class Side:
    """How the words of one language of a corpus are used."""

    def __init__(self, code: str) -> None:
        self.language = language(code)
        self.spellings = Counter[str]()
        self.after_article = Counter[str]()  # or a preposition of place
        self.capitalised = defaultdict[str, Uses](Uses)
        before_things = self.language.articles | self.language.place_words
        articles = "|".join(word if word.endswith("'") else f"{word} " for word in before_things)
        self._after_article = re.compile(rf"\b(?i:{articles})({_WORD.pattern})")

    def count(self, sentence: str, translation: str) -> None:
        self.spellings.update(_WORD.findall(sentence))
        self.after_article.update(self._after_article.findall(sentence))
        for match in _CAPITALISED.finditer(sentence):
            word, following = match[0], match["following"]
            _, found, rest = translation.partition(word)
            is_copied = bool(found) and not rest[:1].isalpha()
            uses = self.capitalised[word]
            uses.total += 1
            uses.copied += is_copied
            if following and _is_copied_with(word, following, translation):
                uses.surnames.add(following)
            elif not following and match.start() == 0:
                uses.opening += 1
                uses.opening_and_copied += is_copied


def derive(side: Side, other: Side) -> dict[str, list[str]]:
    """The lists of a `Lexicon`."""
    countries = set(Locale.parse(side.language.code).territories.values())
    abroad = {fold(word) for word in other.capitalised}
    kinds = {}
    for word, uses in side.capitalised.items():
        if word in countries and uses.copied < 0.8 * uses.total:
            kinds[word] = Kind.LIKELY_NAME if uses.copied > uses.total / 4 else Kind.PROPER
        elif side.spellings[word.lower()] > 0.05 * uses.total + min(uses.copied, 2):
            kinds[word] = _kind_of_word(word, side)
        else:
            kinds[word] = _kind_of_name(word, side, has_twin=fold(word) in abroad)
    lower_case = [word for word in side.spellings if word.islower()]
    never_capitalised = [word for word in lower_case if word.capitalize() not in kinds]
    kinds |= {word.capitalize(): Kind.EITHER for word in never_capitalised if _needs_article(word, side)}
    words = set(map(fold, [*lower_case, *(word for word, kind in kinds.items() if kind in WORD_KINDS)]))
    lists = defaultdict[str, list[str]](list, words=sorted(words))
    for word, kind in sorted(kinds.items()):
        if kind is not (Kind.ORDINARY if fold(word) in words else Kind.NAME):
            lists[kind].append(word)
        if kind in WORD_KINDS and side.spellings[word] >= _FAMILIAR_USES:
            lists["familiar"].append(word)
    lists[Kind.ACRONYM] = sorted(word for word in side.spellings if _is_acronym(word, side))
    return lists


def _kind_of_word(word: str, side: Side) -> Kind:
    """Of a capitalised word that is also common in lower case."""
    uses = side.capitalised[word]
    opens_as_name = uses.opening_and_copied >= max(3, 0.75 * uses.opening)
    if opens_as_name and _is_given_name(word, side) and not side.language.has_bare_nouns:
        return Kind.NAME  # "Pierre"; but an English sentence may well begin with "Grant access"
    is_often_capitalised = uses.total > max(5, side.spellings[word.lower()] / 4)
    if is_often_capitalised and (uses.copied > 0.8 * uses.total or _is_given_name(word, side)):
        return Kind.LIKELY_NAME
    is_often_copied = uses.copied > max(1, uses.total / 2) or uses.opening_and_copied > max(1, uses.opening / 5)
    return Kind.EITHER if is_often_copied or _needs_article(word.lower(), side) else Kind.ORDINARY


def _kind_of_name(word: str, side: Side, has_twin: bool) -> Kind:
    """Of one that is hardly seen in lower case. Its twin in the other language differs at most in its accents."""
    uses = side.capitalised[word]
    is_mostly_copied = uses.copied > uses.total / 2 or not word.isascii()  # translators drop accents
    if uses.copied > 0.8 * uses.total or (is_mostly_copied and _is_given_name(word, side)):
        return Kind.NAME
    if uses.opening > uses.total / 2 and not uses.copied and not has_twin:
        return Kind.ORDINARY  # it only ever begins a sentence
    if uses.total >= _FAMILIAR_USES:
        return Kind.PROPER
    if has_twin and (uses.copied or uses.surnames):
        return Kind.NAME  # some translators only dropped its accents
    if _is_thing(word, side) and uses.total > 1:
        return Kind.PROPER
    return Kind.PROPER if uses.total > 2 and not uses.surnames and not has_twin else Kind.NAME


def _is_given_name(word: str, side: Side) -> bool:
    uses = side.capitalised[word]
    return len(uses.surnames) >= max(2, 0.02 * uses.total) and not _is_thing(word, side)


def _is_thing(word: str, side: Side) -> bool:
    return side.after_article[word] > 0.2 * side.spellings[word]


def _needs_article(word: str, side: Side) -> bool:
    """Such a noun, where it begins a sentence without one, is someone's name: "Marchand a gagné"."""
    return not side.language.has_bare_nouns and _is_thing(word, side)


def _is_acronym(word: str, side: Side) -> bool:
    other_cases = side.spellings[word.lower()] + side.spellings[word.capitalize()]
    return word.isupper() and side.spellings[word] > max(4, other_cases)


def _is_copied_with(word: str, following: str, translation: str) -> bool:
    """Whether the translation has both words, the first perhaps without its accents."""
    before, found, _ = translation.partition(f" {following}")
    written = before[-len(word) :]
    return bool(found) and fold(written) == fold(word) and not written.islower()


@click.command(help=__doc__)
@click.argument("codes", nargs=2)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(codes: tuple[str, str], corpora: tuple[Path, ...]) -> None:
    first, second = map(Side, codes)
    for corpus in corpora:
        for line in read_lines(corpus):
            sentence, _, translation = line.partition("\t")
            first.count(sentence, translation)
            second.count(translation, sentence)
    for side, other in ((first, second), (second, first)):
        content = json.dumps(derive(side, other), ensure_ascii=False, separators=(",", ":"))
        path_of(side.language.code, other.language.code).write_bytes(lzma.compress(content.encode()))


if __name__ == "__main__":
    main()
