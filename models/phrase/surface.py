"""Between a user's text and the words of the tables."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple, Protocol

from models.phrase.tokens import JOINER, Token, Tokeniser, is_wordlike, join, split_at_spaces, uncapitalised, verbatim

_FIRST_WORD = re.compile(r"\w+")
_NOT_KNOWN = 1 << 62


class Source(NamedTuple):
    tokens: list[Token]
    copies: list[str]  # what each token becomes if it has no translation
    capitalised: bool = False
    all_capitals: bool = False


class Surface(Protocol):
    def read(self, sentence: str) -> Source: ...

    def write(self, tokens: str, source: Source) -> str:
        """The translation of `source`, from its tokens with spaces between them."""

    def write_phrase(self, tokens: str) -> str: ...


class TokenisedText:
    """For imported systems, which expect whatever tokenising and casing their corpus had."""

    def read(self, sentence: str) -> Source:
        tokens = split_at_spaces(sentence)
        return Source(tokens, [token.form for token in tokens])

    def write(self, tokens: str, source: Source) -> str:
        return tokens

    def write_phrase(self, tokens: str) -> str:
        return tokens


class PlainText:
    def __init__(self, language: str, ids: dict[str, int]) -> None:
        self._tokeniser = Tokeniser(language)
        self._ids = ids  # the usual spelling of a word has a lower id than its others

    def read(self, sentence: str) -> Source:
        tokens = self._tokeniser.split(sentence)
        words = [index for index, token in enumerate(tokens) if is_wordlike(token.form)]
        all_capitals = sentence.isupper() and sum(tokens[index].form.isupper() for index in words) > 1
        capitalised = starts_sentence(tokens)
        for index in words if all_capitals else words[:1]:
            tokens[index] = tokens[index]._replace(form=self._usual(tokens[index].form, all_capitals))
        tokens = [token for compound in _compounds(tokens) for token in self._whole_if_unknown(compound)]
        return Source(tokens, [verbatim(token, sentence) for token in tokens], capitalised, all_capitals)

    def write(self, tokens: str, source: Source) -> str:
        return recase(join(tokens), source, self._ids)

    def write_phrase(self, tokens: str) -> str:
        return join(tokens)

    def _usual(self, form: str, all_capitals: bool) -> str:
        spellings = (form, form.lower(), form.capitalize()) if all_capitals else (form, uncapitalised(form))
        return min(spellings, key=lambda spelling: self._ids.get(spelling, _NOT_KNOWN))

    def _whole_if_unknown(self, compound: list[Token]) -> list[Token]:
        """The hyphen of `Zorb-7` is part of an unknown word, and must not be translated or moved."""
        lettered = [token.form in self._ids for token in compound if any(map(str.isalpha, token.form))]
        if len(compound) == 1 or any(lettered) or not lettered:
            return compound
        return [Token("".join(token.form for token in compound), compound[0].start, compound[-1].end)]


def starts_sentence(tokens: list[Token]) -> bool:
    return not next((token.form.islower() for token in tokens if is_wordlike(token.form)), True)


def recase(text: str, source: Source, known: Container[str]) -> str:
    """Give a translation the capitals of its source. An unknown word stays as it was, even at the start."""
    if source.all_capitals:
        return text.upper()
    first = _FIRST_WORD.search(text) if source.capitalised else None
    if first and first[0].islower() and (first[0] in known or first[0] not in source.copies):
        return text[: first.start()] + first[0].capitalize() + text[first.end() :]
    return text


def _compounds(tokens: list[Token]) -> Iterator[list[Token]]:
    """Words that single symbols hold together, such as `well-known`, and every other token alone."""
    start = 0
    while start < len(tokens):
        end = start + 1
        while end + 1 < len(tokens) and _holds_together(*tokens[end - 1 : end + 2]):
            end += 2
        yield tokens[start:end]
        start = end


def _holds_together(left: Token, middle: Token, right: Token) -> bool:
    is_between = middle.form.startswith(JOINER) and middle.form.endswith(JOINER)
    return is_between and JOINER not in left.form + right.form
