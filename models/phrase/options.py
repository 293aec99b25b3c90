"""Translation options: the ways in which each span of one sentence can be translated (Koehn, 2010, section 6.2)."""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Floats, Ints, Longs, Records
from models.compiling import kernel, leaf, subroutine
from models.phrase.features import (
    LM,
    ORIENTATIONS,
    PER_UNKNOWN_WORD,
    PHRASE_PENALTY,
    REORDERING,
    TABLE,
    UNKNOWN_PENALTY,
    WORD_PENALTY,
)
from models.phrase.language_model import NO_CONTEXT, LanguageModel, advance_over
from models.phrase.sequences import Sequences, sequence_at
from models.phrase.table import PhraseTable, pairs_of

COPY = -1  # in place of a pair: the word has no translation, and passes through

OPTION = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("pair", np.int32),
        ("reordering_row", np.int32),
        ("score", np.float64),  # the weighted features that do not depend on context
        ("estimate", np.float64),  # the same, plus the language model's score of the phrase alone
    ]
)


class Options(NamedTuple):
    """Option 0 is an empty phrase before the sentence, which gives the first real phrase something to follow."""

    records: Records  # [O]; by span, and then best first
    targets: Sequences  # [O]
    reordering: Doubles  # [O, 6], weighted
    ranges: Longs  # [start, length - 1, 2]: the first option of each span, and the one past its last


@kernel
def collect_options(
    table: PhraseTable, lm: LanguageModel, weights: Doubles, words: Ints, copies: Ints, max_length: int, limit: int
) -> Options:
    """`words` is the sentence in source ids, and `copies` the same in target ids."""
    pairs = np.zeros((len(words), max_length, 2), np.int64)
    count, target_words = _find_pairs(table, words, limit, pairs)
    options = Options(
        np.zeros(count, OPTION),
        Sequences(np.zeros(target_words, np.int32), np.zeros(count + 1, np.int64)),
        np.zeros((count, 2 * ORIENTATIONS), np.float64),
        np.zeros((len(words), max_length, 2), np.int64),
    )
    option = 1
    for start in range(len(words)):
        for length in range(1, max_length + 1):
            first, last = pairs[start, length - 1, 0], pairs[start, length - 1, 1]
            options.ranges[start, length - 1, 0] = option
            if first < last:
                _add_pairs(options, option, table, lm, weights, first, last)
            elif length == 1:
                _add_copy(options, option, table, lm, weights, copies[start : start + 1])
                last += 1
            for _ in range(last - first):
                options.records[option].start, options.records[option].end = start, start + length
                option += 1
            options.ranges[start, length - 1, 1] = option
    return options


@leaf
def _find_pairs(table: PhraseTable, words: Ints, limit: int, pairs: Longs) -> tuple[int, int]:
    """Fill in each span's range of pairs. Returns the number of options, and room enough for their words."""
    count, target_words = 1, len(words)
    for start in range(len(words)):
        for length in range(1, min(pairs.shape[1], len(words) - start) + 1):
            first, last = pairs_of(table, words[start : start + length])
            last = min(last, first + limit)
            pairs[start, length - 1, 0], pairs[start, length - 1, 1] = first, last
            count += max(last - first, 1) if length == 1 else last - first
            target_words += table.targets.offsets[last] - table.targets.offsets[first]
    return count, target_words


@subroutine
def _add_pairs(
    options: Options, option: int, table: PhraseTable, lm: LanguageModel, weights: Doubles, first: int, last: int
) -> None:
    estimates = estimate_pairs(table.targets, table.scores, lm, weights, first, last)
    for rank in np.argsort(-estimates):
        pair, record = first + rank, options.records[option]
        target = sequence_at(table.targets, pair)
        record.pair, record.reordering_row = pair, table.reordering_rows[pair]
        record.score, record.estimate = _weighted(weights, table.scores[pair], len(target)), estimates[rank]
        _describe(options, option, table, weights, target)
        option += 1


@leaf
def _add_copy(
    options: Options, option: int, table: PhraseTable, lm: LanguageModel, weights: Doubles, word: Ints
) -> None:
    record = options.records[option]
    record.pair = COPY
    record.score = weights[UNKNOWN_PENALTY] * PER_UNKNOWN_WORD + weights[PHRASE_PENALTY] - weights[WORD_PENALTY]
    record.estimate = record.score + weights[LM] * advance_over(lm, NO_CONTEXT, word)[1]
    _describe(options, option, table, weights, word)


@leaf
def _describe(options: Options, option: int, table: PhraseTable, weights: Doubles, target: Ints) -> None:
    offset = options.targets.offsets[option]
    for index in range(len(target)):
        options.targets.words[offset + index] = target[index]
    options.targets.offsets[option + 1] = offset + len(target)
    row = options.records[option].reordering_row
    for index in range(2 * ORIENTATIONS):
        options.reordering[option, index] = weights[REORDERING + index] * table.reordering[row, index]


@kernel
def estimate_pairs(
    targets: Sequences, scores: Floats, lm: LanguageModel, weights: Doubles, first: int, last: int
) -> Doubles:
    """How good each of these pairs looks out of context."""
    estimates = np.zeros(last - first, np.float64)
    for pair in range(first, last):
        target = sequence_at(targets, pair)
        fluency = advance_over(lm, NO_CONTEXT, target)[1]
        estimates[pair - first] = _weighted(weights, scores[pair], len(target)) + weights[LM] * fluency
    return estimates


@leaf
def _weighted(weights: Doubles, scores: Floats, target_length: int) -> float:
    total: float = weights[PHRASE_PENALTY] - weights[WORD_PENALTY] * target_length
    for index in range(len(scores)):
        total += weights[TABLE + index] * scores[index]
    return total
