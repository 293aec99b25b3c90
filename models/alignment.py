"""From a model's attention between pieces to an alignment between words."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from models.translator import Alignment, Span

_WORD = regex.compile(r"⟦\d+⟧|\w+|\S")


def align_words(
    source: str, target: str, source_pieces: Sequence[Span], target_pieces: Sequence[Span], weights: NDArray[np.float32]
) -> Alignment:
    """`weights` is [target piece, source piece]. What falls on no word, such as the end of the source, is left out."""
    source_words, target_words = ([word.span() for word in _WORD.finditer(text)] for text in (source, target))
    by_word = _membership(target_words, target_pieces) @ weights @ _membership(source_words, source_pieces).T
    by_word += 1e-9  # a word that looks at no word looks evenly at all
    return Alignment(source_words, target_words, (by_word / by_word.sum(1, keepdims=True)).round(6).tolist())


def _membership(words: Sequence[Span], pieces: Sequence[Span]) -> NDArray[np.float64]:
    """[word, piece]: the share of each piece that belongs to each word."""
    (word_start, word_end), (start, end) = (np.array(spans, np.int64).reshape(-1, 2).T for spans in (words, pieces))
    end = np.maximum(end, start + 1)  # the first bytes of a character that is spelt in bytes have empty spans
    overlaps = (start < word_end[:, None]) & (end > word_start[:, None])
    shares: NDArray[np.float64] = overlaps / np.maximum(overlaps.sum(0), 1)
    return shares
