"""An interpolated modified Kneser-Ney language model (Chen and Goodman, 1998), counted by sorting."""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Flags, Ints, Longs
from models.phrase.language_model import BEGIN, END, LanguageModel, Ngrams
from training.phrase.numbering import Text

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])  # for a text too small or too repetitive to estimate them from
_NEVER = -99 * np.log(10)  # as ARPA files write the probability of <s>


class _Counted(NamedTuple):
    """The distinct n-grams of one order, sorted by context and word."""

    contexts: Ints  # the first n - 1 words, as an index into the order below
    suffixes: Ints  # the last n - 1, likewise
    words: Ints
    counts: Ints
    begins_sentence: Flags


def estimate(text: Text, order: int, prune_from_order: int) -> LanguageModel:
    """From `prune_from_order` on, n-grams that were seen once are left out, and their mass goes to backing off."""
    counted = _count(text, order)
    orders: list[Ngrams] = []
    lower = np.array([1 / (len(text.vocabulary) - 1)])  # unigrams back off to all words alike, <s> apart
    lower_kept = np.array([True])
    for n, ngrams in enumerate(counted, 1):
        counts = _adjusted_counts(ngrams, counted[n] if n < order else None)
        if n == 1:
            counts[BEGIN] = 0
        kept = ngrams.counts > (1 if n >= max(prune_from_order, 2) else -1)
        probabilities, backoffs = _interpolate(ngrams, counts, kept, lower)
        if orders:
            orders[-1].backoffs[:] = np.log(backoffs[lower_kept])
        contexts = (np.cumsum(lower_kept) - 1)[ngrams.contexts[kept]]
        log_probabilities = np.log(probabilities[kept]).astype(np.float32)
        orders.append(Ngrams(contexts, ngrams.words[kept], log_probabilities, np.zeros_like(log_probabilities)))
        lower, lower_kept = probabilities, kept
    orders[0].log_probabilities[BEGIN] = _NEVER
    return LanguageModel.of(orders)


def _count(text: Text, order: int) -> list[_Counted]:
    size, offsets = len(text.vocabulary), text.sentences.offsets
    edges = np.column_stack([offsets[:-1], offsets[1:]]).ravel()
    stream = np.insert(text.sentences.words, edges, np.tile([BEGIN, END], len(offsets) - 1))
    everything, nothing = np.arange(size, dtype=np.int32), np.zeros(size, np.int32)
    counts = np.bincount(stream, minlength=size).astype(np.int32)
    counted = [_Counted(nothing, nothing, everything, counts, everything == BEGIN)]
    ending_at = stream  # the n-gram that ends at each position, or -1 where the sentence is not that long yet
    for _ in range(1, order):
        ends = np.flatnonzero((ending_at[:-1] >= 0) & (stream[1:] != BEGIN)).astype(np.int32) + 1
        keys, ends = _sorted_together(ending_at[ends - 1].astype(np.int64) * size + stream[ends], ends)
        is_new = np.diff(keys, prepend=-1) != 0
        examples, counts = ends[is_new], np.diff(np.flatnonzero(is_new), append=len(keys)).astype(np.int32)
        contexts = ending_at[examples - 1]
        begins_sentence = counted[-1].begins_sentence[contexts]
        counted.append(_Counted(contexts, ending_at[examples], stream[examples], counts, begins_sentence))
        ending_at = np.full(len(stream), -1, np.int32)
        ending_at[ends] = np.cumsum(is_new, dtype=np.int32) - 1
    return counted


def _sorted_together(keys: Longs, values: Ints) -> tuple[Longs, Ints]:
    order = np.argsort(keys)
    return keys[order], values[order]


def _adjusted_counts(ngrams: _Counted, longer: _Counted | None) -> Longs:
    """Below the highest order, an n-gram counts for how many different words it follows, if any can precede it."""
    if longer is None:
        return ngrams.counts.astype(np.int64)
    return np.where(ngrams.begins_sentence, ngrams.counts, np.bincount(longer.suffixes, minlength=len(ngrams.words)))


def _discounts(counts: Longs) -> Doubles:
    """What is taken from a count of 0, 1, 2, and 3 or more."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]  # how many n-grams have each count from 1 to 4
    if not seen.all():
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS


def _interpolate(ngrams: _Counted, counts: Longs, kept: Flags, lower: Doubles) -> tuple[Doubles, Doubles]:
    """Each n-gram's probability, and the share that each context leaves to the order below."""
    discounted = (counts - _discounts(counts)[np.minimum(counts, 3)]) * kept
    totals = np.maximum(np.bincount(ngrams.contexts, counts, minlength=len(lower)), 1)
    backoffs = 1 - np.bincount(ngrams.contexts, discounted, minlength=len(lower)) / totals
    return discounted / totals[ngrams.contexts] + backoffs[ngrams.contexts] * lower[ngrams.suffixes], backoffs
