"""One pass of expectation over the corpus, in which both directions must agree (Liang et al., 2006).

A link's weight is the product of its posteriors in the two directions. So one table of counts serves both, and a rare
word cannot collect links that the other direction rejects.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Longs, Records
from models.compiling import kernel, leaf, subroutine
from models.phrase.sequences import Sequences, sequence_at
from training.phrase.alignment.counts import add, count_of, key_of
from training.phrase.alignment.posteriors import MAX_WORDS, Jumps, hmm, model_1

MAX_LINKS = MAX_WORDS * MAX_WORDS
_SMOOTHING = 2e-3  # added to the count of every pair
_SAME_SPELLING = 1.0  # added when the two words are spelt alike: names, numbers, cognates
_WORTH_COUNTING, _WORTH_LINKING = 1e-5, 0.12  # the least product of a link's two posteriors


class Side(NamedTuple):
    """One language's sentences, and the parameters for generating them from the other's."""

    sentences: Sequences
    inverse_totals: Floats  # [words] turns a count into t(other word | this word)
    unlinked: Floats  # [words]
    jumps: Jumps


class Model(NamedTuple):
    source: Side
    target: Side
    pair_counts: Records
    is_hmm: bool


@kernel
def expect(model: Model, pairs: Longs, counts: Records, room: int, links: Ints) -> tuple[int, int, int]:
    """Add these sentence pairs' expected counts to `counts`, and write their likely links to `links` [2, n].

    Stops before either could overflow. Returns the number of sentence pairs done, of new word pairs and of links.
    """
    done = new_pairs = linked = 0
    while done < len(pairs) and new_pairs + MAX_LINKS <= room and linked + MAX_LINKS <= links.shape[1]:
        source = sequence_at(model.source.sentences, pairs[done])
        target = sequence_at(model.target.sentences, pairs[done])
        forward, backward = _both_posteriors(model, source, target)  # [J, I], [I, J]
        for i in range(len(source)):
            for j in range(len(target)):
                agreement = forward[j, i] * backward[i, j]
                if agreement > _WORTH_COUNTING:
                    new_pairs += add(counts, key_of(source[i], target[j]), np.float64(agreement))
                    if agreement > _WORTH_LINKING:
                        links[0, linked] = model.source.sentences.offsets[pairs[done]] + i
                        links[1, linked] = model.target.sentences.offsets[pairs[done]] + j
                        linked += 1
        done += 1
    return done, new_pairs, linked


@subroutine
def _both_posteriors(model: Model, source: Ints, target: Ints) -> tuple[Floats, Floats]:
    target_given_source = np.zeros((len(target), len(source)), np.float32)
    source_given_target = np.zeros((len(source), len(target)), np.float32)
    _fill_emissions(model, source, target, target_given_source, source_given_target)
    return (
        _posteriors(model.target, target, target_given_source, model.is_hmm),
        _posteriors(model.source, source, source_given_target, model.is_hmm),
    )


@leaf
def _fill_emissions(
    model: Model, source: Ints, target: Ints, target_given_source: Floats, source_given_target: Floats
) -> None:
    for i in range(len(source)):
        for j in range(len(target)):
            count = count_of(model.pair_counts, key_of(source[i], target[j]))
            count += _SAME_SPELLING if source[i] == target[j] else _SMOOTHING
            target_given_source[j, i] = count * model.source.inverse_totals[source[i]]
            source_given_target[i, j] = count * model.target.inverse_totals[target[j]]


@subroutine
def _posteriors(side: Side, words: Ints, emissions: Floats, is_hmm: bool) -> Floats:
    unlinked = np.zeros(len(words), np.float32)
    for j in range(len(words)):
        unlinked[j] = side.unlinked[words[j]]
    return hmm(emissions, unlinked, side.jumps) if is_hmm else model_1(emissions, unlinked)
