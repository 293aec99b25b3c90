from itertools import product

import numpy as np
import pytest

from models.phrase.tokens import JOINER
from tests.training.phrase.grammar import WORDS, sentence_pairs
from training.phrase.alignment.aligner import align
from training.phrase.alignment.posteriors import STAY, Jumps, hmm
from training.phrase.numbering import TextBuilder


def texts_of(pairs):
    builders = TextBuilder("en"), TextBuilder("fr")
    for pair in pairs:
        for builder, sentence in zip(builders, pair, strict=True):
            builder.add(sentence)
    return [builder.build() for builder in builders]


def words_at(text, positions):
    return [text.vocabulary[word].strip(JOINER) for word in text.sentences.words[positions]]


@pytest.mark.parametrize(("observed", "hidden"), [(1, 1), (3, 4), (4, 2)])
def test_forward_backward_equals_the_sum_over_all_alignments(observed, hidden):
    rng = np.random.default_rng(observed)
    emissions, unlinked = rng.random((observed, hidden), np.float32), rng.random(observed, np.float32) / 10
    jumps = Jumps.estimate(rng.random(2 * STAY + 1))

    def jump(start, end):
        return jumps.weights[STAY + end - start] / sum(jumps.weights[STAY + p - start] for p in range(1, hidden + 2))

    expected, total = np.zeros((observed, hidden + 1)), 0.0
    for places in product(range(hidden + 1), repeat=observed):  # 0 is no link
        weight, last = 1.0, 0
        for j, place in enumerate(places):
            weight *= jump(last, place) * emissions[j, place - 1] if place else unlinked[j]
            last = place or last
        weight *= jump(last, hidden + 1)
        expected[range(observed), places] += weight
        total += weight

    np.testing.assert_allclose(hmm(emissions, unlinked, jumps), expected[:, 1:] / total, atol=1e-3)


def test_words_are_linked_to_their_translations_across_reorderings():
    too_long, lopsided = ("cat " * 101, "chat " * 101), ("cat", "chat " * 10)
    source, target = texts_of([*sentence_pairs(400), too_long, lopsided])
    links = align(source, target)

    pairs = zip(words_at(source, links.source), words_at(target, links.target), strict=True)
    correct = sum(WORDS[english] == french for english, french in pairs)
    assert correct > 0.98 * len(links.source)
    assert correct > 0.95 * source.sentences.offsets[400]
    assert links.source.max() < source.sentences.offsets[400]


def test_a_first_word_takes_the_case_that_it_has_inside_sentences():
    text, _ = texts_of([(line, "x") for line in ['"The end', "Paris is the city", "In Paris", "", "...", "paris"]])
    assert " ".join(words_at(text, slice(None))) == '" the end Paris is the city In Paris ... paris'
