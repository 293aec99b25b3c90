"""Plain text for an imported system whose corpus went through Moses' tokeniser."""

import re

from sacremoses import MosesDetokenizer, MosesTokenizer

from models.phrase.surface import Source, recase, starts_sentence
from models.phrase.tokens import Token, is_wordlike, normalise, uncapitalised
from models.translator import Direction

_DELETED = re.compile(r"[\x00-\x1f]")
_KEPT_WHOLE = re.compile(r"(⟦\d+⟧|DOTMULTI)")  # the tokeniser would split the one, and takes the other for dots


class MosesText:
    def __init__(self, direction: Direction, ids: dict[str, int]) -> None:
        self._tokeniser, self._detokeniser = MosesTokenizer(direction.source), MosesDetokenizer(direction.target)
        self._ids = ids
        self._is_lower_case = all(word == word.lower() for word in ids)

    def read(self, sentence: str) -> Source:
        tokens, end = [], 0
        text = _DELETED.sub(" ", sentence.replace("’", "'"))  # of the same length, so that positions hold
        for word in self._split(text):
            start = text.find(word, end)
            end = start + len(word)
            tokens.append(Token(normalise(word), start, end))
        first = next((token for token in tokens if is_wordlike(token.form)), None)
        looked_up = [token._replace(form=self._spelling(token.form, token is first)) for token in tokens]
        copies = [self._tokeniser.escape_xml(sentence[token.start : token.end]) for token in tokens]
        return Source(looked_up, copies, starts_sentence(tokens))

    def write(self, tokens: str, source: Source) -> str:
        return recase(self.write_phrase(tokens), source, self._ids)

    def write_phrase(self, tokens: str) -> str:
        return str(self._detokeniser.detokenize(tokens.split()))

    def _split(self, text: str) -> list[str]:
        words: list[str] = []
        for index, part in enumerate(_KEPT_WHOLE.split(text)):
            words += [part] if index % 2 else self._tokeniser.tokenize(part, escape=False)
        return words

    def _spelling(self, word: str, is_first: bool) -> str:
        """Newer tables have `&apos;` where older ones have `'`."""
        cased = word.lower() if self._is_lower_case else uncapitalised(word) if is_first else word
        spellings = (spelling for case in (cased, word) for spelling in (self._tokeniser.escape_xml(case), case))
        return next((spelling for spelling in spellings if spelling in self._ids), word)
