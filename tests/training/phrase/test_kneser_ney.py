import math
import random
from collections import Counter

import numpy as np
import pytest

from models.phrase.language_model import BEGIN, END, advance
from tests.models.phrase.toy import score_sentence
from training.phrase.kneser_ney import estimate
from training.phrase.numbering import TextBuilder


@pytest.fixture(scope="module")
def text():
    rng, builder = random.Random(0), TextBuilder("en")
    for _ in range(400):
        builder.add(" ".join(f"w{int(rng.paretovariate(0.7))}" for _ in range(rng.randint(0, 9))))
    return builder.build()


def textbook_model(sentences, size, order):
    """Chen and Goodman's equations, over dictionaries."""
    raw = Counter(s[i : i + n] for s in sentences for n in range(1, order + 1) for i in range(len(s) - n + 1))
    counts = Counter(ngram[1:] for ngram in raw if len(ngram) > 1)
    counts.update({g: c for g, c in raw.items() if len(g) == order or (g[0] == BEGIN and len(g) > 1)})
    discounts = {}
    for n in range(1, order + 1):
        seen = Counter(count for ngram, count in counts.items() if len(ngram) == n)
        y = seen[1] / (seen[1] + 2 * seen[2])
        discounts[n] = [0, *(k - (k + 1) * y * seen[k + 1] / seen[k] for k in (1, 2, 3))]

    def probability(ngram):
        lower = probability(ngram[1:]) if len(ngram) > 1 else 1 / (size - 1)
        siblings = [count for other, count in counts.items() if other[:-1] == ngram[:-1]]
        if not siblings:
            return lower
        taken = [discounts[len(ngram)][min(count, 3)] for count in (counts[ngram], *siblings)]
        return (counts[ngram] - taken[0] + sum(taken[1:]) * lower) / sum(siblings)

    return probability


def test_probabilities_are_those_of_the_textbook(text):
    sentences = [
        (BEGIN, *words.tolist(), END) for words in np.split(text.sentences.words, text.sentences.offsets[1:-1])
    ]
    probability, model = textbook_model(sentences, len(text.vocabulary), 3), estimate(text, 3, 4)
    for words in [*sentences[:8], (BEGIN, 9, 0, 30, 3, 3, 20, END)]:
        expected = sum(math.log(probability(words[max(end - 3, 0) : end])) for end in range(2, len(words) + 1))
        assert score_sentence(model, words[1:-1]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("order", "prune_from_order"), [(1, 9), (4, 9), (4, 2), (15, 3)])
def test_every_context_has_a_distribution_even_when_pruned(text, order, prune_from_order):
    model, state = estimate(text, order, prune_from_order), BEGIN
    for word in text.sentences.words[:12]:
        steps = [advance(model, state, other) for other in range(len(text.vocabulary))]
        assert sum(math.exp(log_probability) for _, log_probability in steps) == pytest.approx(1, abs=1e-4)
        state = steps[word][0]


def test_pruning_leaves_out_only_the_higher_orders(text):
    whole, pruned = ([len(ngrams.words) for ngrams in estimate(text, 3, first).orders()] for first in (4, 3))
    assert pruned[:2] == whole[:2]
    assert 0 < pruned[2] < whole[2] / 2
