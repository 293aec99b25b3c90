"""Text to tokens and back.

Punctuation is split from words, and carries a joiner on each side where it touched a neighbour: `(l'eau),` becomes
`(￭ l'￭ eau ￭) ￭,`. So the model learns each language's spacing, and joining tokens needs no rules.
"""

import re
import unicodedata
from typing import NamedTuple

import regex

JOINER = "￭"
LITERAL_JOINER = "\x1f"  # stands for a ￭ of the user's; it counts as a space, so it is never part of a token

_ELIDING_LANGUAGES = {"fr", "it", "ca", "oc"}
_LETTER = r"[[\p{L}\p{M}\p{N}\p{Cf}_]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"  # unspaced scripts go by character
_CLITIC = rf"['’](?i:s|t|re|ve|ll|d|m)(?!{_LETTER})"
_IN_NUMBER = r"(?<=\d)[.,:/](?=\d)"
_RANKS = {"word": 2, "mark": 1, None: 0}  # of two neighbours, the lower carries the joiner
_CHUNK = re.compile(r"\S+")


class Token(NamedTuple):
    form: str  # as the tables spell it
    start: int
    end: int


class Tokeniser:
    def __init__(self, language: str) -> None:
        language = re.split("[-_]", language.lower())[0]
        if language in _ELIDING_LANGUAGES:
            affix, inside_word = rf"{_LETTER}++['’](?={_LETTER}|⟦)", _IN_NUMBER
        elif language == "en":
            affix, inside_word = rf"(?<={_LETTER}|⟧){_CLITIC}", rf"{_IN_NUMBER}|(?!{_CLITIC})['’]"
        else:
            affix, inside_word = "(?!)", rf"{_IN_NUMBER}|['’]"
        word = rf"{_LETTER}++(?:(?:{inside_word}){_LETTER}++)*"
        self._pattern = regex.compile(rf"(?V1)(?P<mark>⟦\d+⟧)|{affix}|(?P<word>{word})|\.+|-+|\X")

    def split(self, text: str) -> list[Token]:
        return [token for chunk in _CHUNK.finditer(text) for token in self.split_chunk(chunk[0], chunk.start())]

    def split_chunk(self, chunk: str, offset: int = 0) -> list[Token]:
        """Split text that has no spaces."""
        matches = list(self._pattern.finditer(chunk))
        forms = [normalise(match[0]) for match in matches]
        ranks = [_RANKS[match.lastgroup] for match in matches]
        first_word = next((index for index, rank in enumerate(ranks) if rank), 0)
        for right in range(1, len(matches)):
            if right <= first_word or ranks[right - 1] < ranks[right]:
                forms[right - 1] += JOINER
            else:
                forms[right] = JOINER + forms[right]
        return [Token(form, offset + at.start(), offset + at.end()) for form, at in zip(forms, matches, strict=True)]


def split_at_spaces(text: str) -> list[Token]:
    """For text that is tokenised already. As in Moses, a no-break space is part of a token."""
    return [Token(chunk[0], *chunk.span()) for chunk in re.finditer(r"\S+", text, re.ASCII)]


def normalise(token: str) -> str:
    return unicodedata.normalize("NFC", token).replace("’", "'").replace(JOINER, "■")


def verbatim(token: Token, text: str) -> str:
    """The token just as the user wrote it, with its joiners."""
    written = text[token.start : token.end].replace(JOINER, LITERAL_JOINER)
    return JOINER * token.form.startswith(JOINER) + written + JOINER * token.form.endswith(JOINER)


def join(tokens: str) -> str:
    """Plain text from tokens with spaces between them."""
    text = tokens.replace(" " + JOINER, JOINER).replace(JOINER + " ", "").replace(JOINER, "")
    return text.replace(LITERAL_JOINER, JOINER)


def is_wordlike(form: str) -> bool:
    return any(map(str.isalnum, form))


def uncapitalised(form: str) -> str:
    return form[:1].lower() + form[1:]
