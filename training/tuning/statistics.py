"""BLEU's sufficient statistics for whole n-best lists: sacreBLEU's figures, at a speed that tuning can afford."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from models.arrays import Ints, Longs
from models.compiling import kernel, leaf
from models.phrase.sequences import EMPTY_HASH, SequenceBuilder, Sequences, extend_hash, find_sorted, sequence_at
from training.corpus.languages import bleu_tokeniser

ORDER = 4
LENGTH, REFERENCE_LENGTH, MATCHES, TOTALS, WIDTH = 0, 1, 2, 2 + ORDER, 2 + 2 * ORDER  # the columns, which all add up


class BleuCounter:
    def __init__(self, language: str) -> None:
        tokenise = BLEU(tokenize=bleu_tokeniser(language)).tokenizer
        self._builder = SequenceBuilder({}, lambda chunk: tokenise(chunk).split())  # it never looks across a space

    def count(self, texts: Sequence[str], references: Sequence[str]) -> Ints:
        """[texts, WIDTH] for translations of one sentence."""
        candidates, truths = self._number(texts), self._number(references)
        ngrams, truth_of = _ngrams(truths)
        distinct, places = np.unique(ngrams, return_inverse=True)
        counts = np.zeros((len(references), len(distinct)), np.int64)
        np.add.at(counts, (truth_of, places), 1)
        statistics = _match(candidates, distinct, counts.max(axis=0))
        lengths = np.sort(truths.lengths)  # of two that are as close, the shorter counts
        statistics[:, REFERENCE_LENGTH] = lengths[np.abs(candidates.lengths[:, None] - lengths).argmin(axis=1)]
        return statistics

    def _number(self, texts: Sequence[str]) -> Sequences:
        for text in texts:
            self._builder.add(text.split())
        return self._builder.take()


@leaf
def bleu(statistics: Longs) -> float:
    """From 0 to 100. An order with no match counts half a match, so that poor lists can still be compared."""
    if statistics[MATCHES] == 0:
        return 0.0
    log_score: float = min(0.0, 1 - statistics[REFERENCE_LENGTH] / statistics[LENGTH])
    for n in range(ORDER):
        log_score += np.log(max(statistics[MATCHES + n], 0.5) / max(statistics[TOTALS + n], 1)) / ORDER
    return float(100 * np.exp(log_score))


@kernel
def _ngrams(sentences: Sequences) -> tuple[Longs, Longs]:
    """The hash of every n-gram, and the sentence that it is in."""
    found, count = np.zeros((2, ORDER * len(sentences.words)), np.int64), 0
    for sentence in range(len(sentences.offsets) - 1):
        words = sequence_at(sentences, sentence)
        for start in range(len(words)):
            ngram = EMPTY_HASH
            for word in words[start : start + ORDER]:
                ngram = extend_hash(ngram, word)
                found[0, count], found[1, count] = ngram, sentence
                count += 1
    return found[0, :count], found[1, :count]


@kernel
def _match(candidates: Sequences, ngrams: Longs, allowed: Longs) -> Ints:
    """An n-gram matches at most as often as some reference has it."""
    statistics = np.zeros((len(candidates.offsets) - 1, WIDTH), np.int32)
    for candidate in range(len(statistics)):
        words, used = sequence_at(candidates, candidate), np.zeros(len(ngrams), np.int64)
        statistics[candidate, LENGTH] = len(words)
        for n in range(ORDER):
            statistics[candidate, TOTALS + n] = max(len(words) - n, 0)
        for start in range(len(words)):
            ngram = EMPTY_HASH
            for n in range(min(ORDER, len(words) - start)):
                ngram = extend_hash(ngram, words[start + n])
                index = find_sorted(ngrams, 0, len(ngrams), ngram)
                if index < 0:
                    break
                used[index] += 1
                statistics[candidate, MATCHES + n] += used[index] <= allowed[index]
    return statistics
