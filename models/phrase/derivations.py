"""The best derivations in a lattice that all have different words, and their features.

A derivation is followed backwards from the final node. Taking a node's best arc loses nothing; taking a rival loses
the difference of their scores. Rivals wait in a queue by total loss, so derivations come out best first. One that
reaches a node with the same words to follow as an earlier one did is dropped there: most derivations differ only in
where their phrases are cut, and none of those is ever completed.
"""

import heapq
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Ints, Records
from models.compiling import kernel, leaf, subroutine
from models.phrase.features import (
    DISTORTION,
    LM,
    ORIENTATIONS,
    PER_UNKNOWN_WORD,
    PHRASE_PENALTY,
    REORDERING,
    TABLE,
    UNKNOWN_PENALTY,
    WORD_PENALTY,
)
from models.phrase.options import COPY, Options
from models.phrase.search import NO_RIVAL, START, Lattice, orientation
from models.phrase.sequences import EMPTY_HASH, Sequences, extend_hash, sequence_at
from models.phrase.table import PhraseTable

Suffix = tuple[int, int, int]  # an arc, the suffix that follows it, and a hash of all their words
_NOTHING = 0  # the empty suffix


class Derivations(NamedTuple):
    options: Sequences  # [N], each in the order of the translation
    step_scores: Doubles  # beside `options.words`
    features: Doubles  # [N, F]


@kernel
def best_derivations(lattice: Lattice, options: Options, table: PhraseTable, count: int) -> Derivations:
    suffixes, complete = _walk_back(lattice, options.targets, count)
    offsets = np.zeros(len(complete) + 1, np.int64)
    steps = []
    for index, suffix in enumerate(complete):
        while suffix != _NOTHING:
            arc, suffix, _ = suffixes[suffix]
            steps.append(arc)
        offsets[index + 1] = len(steps)
    derivations = Derivations(
        Sequences(np.zeros(len(steps), np.int32), offsets),
        np.zeros(len(steps), np.float64),
        np.zeros((len(complete), TABLE + table.scores.shape[1]), np.float64),
    )
    for index in range(len(complete)):
        for step in range(offsets[index], offsets[index + 1]):
            taken = lattice.arcs[steps[step]]
            derivations.options.words[step] = taken.option
            derivations.step_scores[step] = taken.score - lattice.arcs[taken.previous].score
            derivations.features[index, LM] += taken.lm_score
        _add_features(derivations.features[index], sequence_at(derivations.options, index), options, table)
    return derivations


@subroutine
def _walk_back(lattice: Lattice, targets: Sequences, count: int) -> tuple[list[Suffix], list[int]]:
    """The suffixes that were tried, and which of them are whole derivations."""
    arcs = lattice.arcs
    suffixes, complete = [(START, _NOTHING, EMPTY_HASH)], [0 for _ in range(0)]
    queue, visited = [(0.0, lattice.final, _NOTHING)], {EMPTY_HASH: START}
    while len(queue) and len(complete) < count:
        loss, arc, suffix = heapq.heappop(queue)
        while arc != START:
            rival = arcs[arc].rival
            if rival != NO_RIVAL:
                heapq.heappush(queue, (loss + arcs[arc].score - arcs[rival].score, rival, suffix))
            words = _prepend(sequence_at(targets, arcs[arc].option), suffixes[suffix][2])
            suffixes.append((arc, suffix, words))
            suffix, arc = len(suffixes) - 1, arcs[arc].previous
            visit = extend_hash(words, -1 - arc)
            if visit in visited:
                break
            visited[visit] = arc
            if arc == START:
                complete.append(suffix)
    return suffixes, complete


@leaf
def _prepend(words: Ints, words_hash: int) -> int:
    for index in range(len(words) - 1, -1, -1):
        words_hash = extend_hash(words_hash, words[index])
    return words_hash


@leaf
def _add_features(features: Doubles, derivation: Ints, options: Options, table: PhraseTable) -> None:
    last = 0
    for option in derivation:
        phrase = options.records[option]
        features[WORD_PENALTY] -= options.targets.offsets[option + 1] - options.targets.offsets[option]
        features[PHRASE_PENALTY] += 1
        if phrase.pair == COPY:
            features[UNKNOWN_PENALTY] += PER_UNKNOWN_WORD
        else:
            for index in range(table.scores.shape[1]):
                features[TABLE + index] += table.scores[phrase.pair, index]
        _add_jump(features, options.records, last, option, table)
        last = option


@leaf
def _add_jump(features: Doubles, options: Records, last: int, option: int, table: PhraseTable) -> None:
    features[DISTORTION] -= abs(options[option].start - options[last].end)
    turn = orientation(options, last, option)
    features[REORDERING + turn] += table.reordering[options[option].reordering_row, turn]
    if last:
        onward = ORIENTATIONS + turn
        features[REORDERING + onward] += table.reordering[options[last].reordering_row, onward]
