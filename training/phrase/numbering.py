"""One side of a corpus, tokenised, truecased and turned into word ids."""

from array import array
from typing import NamedTuple

import numpy as np

from models.phrase.compiled import Longs
from models.phrase.language_model import RESERVED_WORDS
from models.phrase.sequences import Sequences
from models.phrase.tokens import Tokeniser, is_wordlike, uncapitalised


class Text(NamedTuple):
    sentences: Sequences
    vocabulary: list[str]

    def head(self, count: int) -> "Text":
        offsets = self.sentences.offsets[: count + 1]
        return Text(Sequences(self.sentences.words[: offsets[-1]], offsets), self.vocabulary)


class TextBuilder:
    def __init__(self, language: str) -> None:
        self._tokeniser = Tokeniser(language)
        self._ids = {word: index for index, word in enumerate(RESERVED_WORDS)}
        self._chunks: dict[str, array[int]] = {}  # what stands between spaces recurs, so it is tokenised once
        self._words = array("i")
        self._offsets = array("q", [0])

    def add(self, sentence: str) -> None:
        for chunk in sentence.split():
            self._words += self._chunks.get(chunk) or self._number(chunk)
        self._offsets.append(len(self._words))

    def _number(self, chunk: str) -> "array[int]":
        ids = (self._ids.setdefault(token.form, len(self._ids)) for token in self._tokeniser.split_chunk(chunk))
        return self._chunks.setdefault(chunk, array("i", ids))

    def build(self) -> Text:
        """Number the words by how often they occur inside a sentence, where a capital means something.

        Of two spellings, the usual one then has the lower id, and each sentence's first word is given that one.
        """
        forms, words, offsets = list(self._ids), np.array(self._words, np.int32), np.array(self._offsets, np.int64)
        firsts = _first_words(Text(Sequences(words, offsets), forms))
        counts = np.bincount(words, minlength=len(forms)) - np.bincount(words[firsts], minlength=len(forms))
        counts[: len(RESERVED_WORDS)] = len(words) + 1
        order = np.argsort(-counts, kind="stable")
        ranks = np.argsort(order).astype(np.int32)
        usual = np.minimum(ranks, ranks[[self._ids.get(uncapitalised(form), old) for old, form in enumerate(forms)]])
        numbered = ranks[words]
        numbered[firsts] = usual[words[firsts]]
        return Text(Sequences(numbered, offsets), [forms[old] for old in order])


def _first_words(text: Text) -> Longs:
    """The position of each sentence's first word, past any opening punctuation."""
    words, offsets = text.sentences
    positions = np.append(np.flatnonzero(np.array([is_wordlike(form) for form in text.vocabulary])[words]), len(words))
    firsts = positions[np.searchsorted(positions, offsets[:-1])]
    return firsts[firsts < offsets[1:]]
