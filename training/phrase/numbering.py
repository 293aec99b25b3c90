"""One side of a corpus, tokenised, truecased and turned into word ids."""

from typing import NamedTuple

import numpy as np

from models.arrays import Longs
from models.phrase.language_model import RESERVED_WORDS
from models.phrase.sequences import SequenceBuilder, Sequences
from models.phrase.tokens import Tokeniser, is_wordlike, uncapitalised


class Text(NamedTuple):
    sentences: Sequences
    vocabulary: list[str]

    def head(self, count: int) -> "Text":
        offsets = self.sentences.offsets[: count + 1]
        return Text(Sequences(self.sentences.words[: offsets[-1]], offsets), self.vocabulary)


class TextBuilder:
    def __init__(self, language: str) -> None:
        tokeniser, reserved = Tokeniser(language), {word: index for index, word in enumerate(RESERVED_WORDS)}
        self._builder = SequenceBuilder(reserved, lambda chunk: [token.form for token in tokeniser.split_chunk(chunk)])

    def add(self, sentence: str) -> None:
        self._builder.add(sentence.split())

    def build(self) -> Text:
        """Number the words by how often they occur inside a sentence, where a capital means something.

        Of two spellings, the usual one then has the lower id, and each sentence's first word is given that one.
        """
        ids, (words, offsets) = self._builder.ids, self._builder.take()
        forms = list(ids)
        firsts = _first_words(Text(Sequences(words, offsets), forms))
        counts = np.bincount(words, minlength=len(forms)) - np.bincount(words[firsts], minlength=len(forms))
        counts[: len(RESERVED_WORDS)] = len(words) + 1
        order = np.argsort(-counts, kind="stable")
        ranks = np.argsort(order).astype(np.int32)
        usual = np.minimum(ranks, ranks[[ids.get(uncapitalised(form), old) for old, form in enumerate(forms)]])
        numbered = ranks[words]
        numbered[firsts] = usual[words[firsts]]
        return Text(Sequences(numbered, offsets), [forms[old] for old in order])


def _first_words(text: Text) -> Longs:
    """The position of each sentence's first word, past any opening punctuation."""
    words, offsets = text.sentences
    positions = np.append(np.flatnonzero(np.array([is_wordlike(form) for form in text.vocabulary])[words]), len(words))
    firsts = positions[np.searchsorted(positions, offsets[:-1])]
    return firsts[firsts < offsets[1:]]
