"""Derives a language pair's two lexicons from a parallel corpus. Nothing of it is kept but single words.

python -m service.text.lexicons.build en fr CORPUS.tsv...
"""

import json
import lzma
import re
from collections import Counter, defaultdict
from pathlib import Path

import click
from babel import Locale

from models.textfiles import read_lines
from service.text.languages import language
from service.text.lexicons import Kind, fold, path_of

_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = re.compile(r"[A-ZÀ-ÞŒ](?<!\w.)[a-zß-ÿœ]+\b(?= ([A-ZÀ-Þ][a-zß-ÿ]+)|)")  # and the next, if it is too
_FAMILIAR = 50  # uses, after which a model knows a spelling


class Usage:
    """How the words of one side of a corpus are used. All counters but `tokens` are of capitalised words."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.tokens = Counter[str]()
        self.uses, self.copies = Counter[str](), Counter[str]()
        self.openings, self.copied_openings = Counter[str](), Counter[str]()  # of a sentence, and not of a longer name
        self.as_thing = Counter[str]()  # after an article, or a preposition of place
        self.surnames = defaultdict[str, set[str]](set)  # words that are copied with it
        self._articles = tuple(
            before + word + " " * (not word.endswith("'"))
            for article in language(code).articles
            for before, word in ((" ", article), ("", article.capitalize()))
        )

    def count(self, sentence: str, translation: str) -> None:
        self.tokens.update(sentence.split())
        for match in _CAPITALISED.finditer(sentence):
            word, following = match[0], match[1]
            _, found, rest = translation.partition(word)
            is_copied = bool(found) and not rest[:1].isalpha()
            self.uses[word] += 1
            self.copies[word] += is_copied
            self.as_thing[word] += sentence.endswith(self._articles, 0, match.start())
            if not following and match.start() == 0:
                self.openings[word] += 1
                self.copied_openings[word] += is_copied
            elif following and f" {following}" in translation:
                before = translation.partition(f" {following}")[0]
                if fold(before[-len(word) :]) == fold(word) and not before[-len(word) :].islower():
                    self.surnames[word].add(following)


def derive(usage: Usage, other: Usage) -> dict[str, list[str]]:
    spellings = Counter[str]()
    for token, count in usage.tokens.items():
        for word in _WORD.findall(token):
            spellings[word] += count
    countries = set(Locale.parse(usage.code).territories.values())
    across = {fold(word) for word in other.uses}
    kinds = {
        word: Kind.EITHER
        if word in countries and usage.copies[word] * 4 > usage.uses[word]
        else _kind(word, spellings[word.lower()], usage, fold(word) in across)
        for word in usage.uses
    }
    words = {fold(word) for word, count in spellings.items() if word.islower() and word.capitalize() not in kinds}
    words |= {fold(word) for word, kind in kinds.items() if kind in (Kind.ORDINARY, Kind.FAMILIAR)}
    lists = defaultdict[str, list[str]](list, words=sorted(words))
    for word, kind in sorted(kinds.items()):
        if kind is not (Kind.ORDINARY if fold(word) in words else Kind.NAME):
            lists[kind].append(word)
    lists[Kind.ACRONYM] = sorted(
        word
        for word, count in spellings.items()
        if word.isupper() and count > max(4, spellings[word.lower()] + spellings[word.capitalize()])
    )
    return lists


def _kind(word: str, lower: int, usage: Usage, has_twin: bool) -> Kind:
    """`lower` counts its uses in lower case. A twin in the other language differs at most in its accents."""
    uses, copies, openings = usage.uses[word], usage.copies[word], usage.openings[word]
    surnames, is_thing = len(usage.surnames.get(word, ())), usage.as_thing[word] > 0.2 * uses
    is_given_name = surnames >= max(2, 0.02 * uses) and not is_thing
    if lower > 0.05 * uses + min(copies, 2):
        # A bare noun or verb often begins an English sentence: "Grant access".
        opens_as_name = usage.code != "en" and usage.copied_openings[word] >= max(3, 0.75 * openings)
        if is_given_name and opens_as_name:
            return Kind.NAME
        if (is_given_name and uses > 0.05 * lower) or copies > max(uses / 2, 0.1 * lower):
            return Kind.EITHER
        return Kind.FAMILIAR if uses >= _FAMILIAR else Kind.ORDINARY
    if is_given_name or copies > 0.8 * uses:
        return Kind.NAME
    if openings > uses / 2 and not copies and not has_twin:
        return Kind.FAMILIAR if uses >= _FAMILIAR else Kind.ORDINARY
    if uses >= _FAMILIAR or (is_thing and uses > 1) or (uses > 2 and not surnames and not has_twin):
        return Kind.PROPER
    return Kind.NAME


@click.command(help=__doc__)
@click.argument("codes", nargs=2)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(codes: tuple[str, str], corpora: tuple[Path, ...]) -> None:
    first, second = map(Usage, codes)
    for corpus in corpora:
        for line in read_lines(corpus):
            sentence, _, translation = line.partition("\t")
            first.count(sentence, translation)
            second.count(translation, sentence)
    for usage, other in ((first, second), (second, first)):
        content = json.dumps(derive(usage, other), ensure_ascii=False, separators=(",", ":"))
        path_of(usage.code, other.code).write_bytes(lzma.compress(content.encode()))


if __name__ == "__main__":
    main()
