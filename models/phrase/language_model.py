"""A back-off n-gram language model, as an automaton.

Each n-gram is a node of a trie, numbered by order, then by context, then by last word, so that a node's children are
adjacent and sorted. Node w is the unigram of word w. The state after some words is one number: the node of their
longest suffix that can still matter. Hypotheses with equal states score every continuation alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Longs
from models.compiling import kernel, leaf
from models.phrase.sequences import find_sorted, offsets_of

RESERVED_WORDS = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)
NO_CONTEXT = -1


class Ngrams(NamedTuple):
    """The n-grams of one order, sorted by context and word."""

    contexts: Longs  # each one's first n - 1 words, as an index into the order below
    words: Ints
    log_probabilities: Floats  # natural logarithms, like every score here
    backoffs: Floats


class LanguageModel(NamedTuple):
    words: Ints  # each node's last word
    log_probabilities: Floats
    backoffs: Floats
    children: Ints  # node n's are children[n] to children[n + 1]; so children[0] is the size of the vocabulary
    shorter: Ints  # the node of the longest proper suffix

    @classmethod
    def of(cls, orders: Sequence[Ngrams]) -> "LanguageModel":
        starts = offsets_of([len(ngrams.words) for ngrams in orders])
        child_counts = np.zeros(starts[-1], np.int32)
        for start, end, longer in zip(starts, starts[1:], orders[1:], strict=False):
            child_counts[start:end] = np.bincount(longer.contexts, minlength=end - start)
        model = cls(
            np.concatenate([ngrams.words for ngrams in orders]),
            np.concatenate([ngrams.log_probabilities for ngrams in orders]),
            np.concatenate([ngrams.backoffs for ngrams in orders]),
            (starts[1] + offsets_of(child_counts)).astype(np.int32),
            np.full(starts[-1], NO_CONTEXT, np.int32),
        )
        _link_suffixes(model)
        return model

    def orders(self) -> list[Ngrams]:
        """The inverse of `of`."""
        orders, start, contexts = [], 0, np.zeros(self.children[0], np.int64)
        while len(contexts):
            nodes = slice(start, start + len(contexts))
            orders.append(Ngrams(contexts, self.words[nodes], self.log_probabilities[nodes], self.backoffs[nodes]))
            contexts = np.repeat(np.arange(len(contexts)), np.diff(self.children[start : nodes.stop + 1]))
            start = nodes.stop
        return orders


@leaf
def _longest_match(model: LanguageModel, state: int, word: int) -> tuple[int, float]:
    """The longest n-gram that ends in `word` here, and the cost of backing off to it."""
    backoff = 0.0
    while state != NO_CONTEXT:
        node = find_sorted(model.words, model.children[state], model.children[state + 1], word)
        if node >= 0:
            return node, backoff
        backoff += model.backoffs[state]
        state = model.shorter[state]
    return word, backoff


@leaf
def advance(model: LanguageModel, state: int, word: int) -> tuple[int, float]:
    """The next state, and ln P(word | state)."""
    node, backoff = _longest_match(model, state, word if word < model.children[0] else UNKNOWN)
    log_probability = backoff + model.log_probabilities[node]
    while node != NO_CONTEXT and model.children[node] == model.children[node + 1] and model.backoffs[node] == 0:
        node = model.shorter[node]
    return node, log_probability


@leaf
def advance_over(model: LanguageModel, state: int, words: Ints) -> tuple[int, float]:
    total = 0.0
    for word in words:
        state, log_probability = advance(model, state, word)
        total += log_probability
    return state, total


@kernel
def _link_suffixes(model: LanguageModel) -> None:
    for parent in range(len(model.words)):
        for node in range(model.children[parent], model.children[parent + 1]):
            model.shorter[node] = _longest_match(model, model.shorter[parent], model.words[node])[0]
