"""Expectation-maximisation over a corpus, from uniform parameters to symmetrised links."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from models.arrays import Doubles, Floats, Ints, Longs, Records
from models.phrase.sequences import Sequences
from models.phrase.tokens import JOINER
from training.phrase.alignment.agreement import MAX_LINKS, Model, Side, expect
from training.phrase.alignment.counts import entries_of, new_table, words_of
from training.phrase.alignment.posteriors import MAX_WORDS, Jumps
from training.phrase.numbering import Text

_MODEL_1_PASSES, _HMM_PASSES = 3, 4
_STEM_LETTERS = 5  # words that begin alike share their statistics
_UNLINKED_WEIGHT = 0.2
_PRIOR_COUNT = 3.0  # added to each word's total, so that a rare word is sure of nothing
_LEAST_PROBABILITY = 1e-4  # a pair that is less likely than this in both directions is forgotten
_MAX_LENGTH_RATIO = 9
_LINKS_PER_CALL = 1 << 20


class Links(NamedTuple):
    """Linked words, as positions in the flat arrays of the two texts."""

    source: Ints
    target: Ints


def alignable(source: Sequences, target: Sequences) -> Longs:
    """The sentence pairs that are neither empty, too long nor lopsided. The others get no links."""
    shorter, longer = np.minimum(source.lengths, target.lengths), np.maximum(source.lengths, target.lengths)
    return np.flatnonzero((shorter > 0) & (longer <= MAX_WORDS) & (longer <= _MAX_LENGTH_RATIO * shorter))


def align(source: Text, target: Text) -> Links:
    stems: dict[str, int] = {}  # of both languages, so that equal spellings have equal ids
    sentences = [_stemmed(text, stems) for text in (source, target)]
    pairs = alignable(*sentences)
    source_side, target_side = (_initial_side(side, len(stems)) for side in sentences)
    model = Model(source_side, target_side, new_table(0), is_hmm=False)
    passes = _MODEL_1_PASSES + _HMM_PASSES
    with tqdm(desc="Aligning words", total=passes * len(pairs), unit=" pairs", unit_scale=True, disable=None) as bar:
        for number in range(passes):
            model = model._replace(is_hmm=number >= _MODEL_1_PASSES)
            counts, links = _expect(model, pairs, bar.update)
            model = _maximise(model, counts)
    return links


def stem(form: str) -> str:
    """Lower case, without joiners or accents, and cut short unless it is a number."""
    bare = "".join(c for c in unicodedata.normalize("NFD", form.strip(JOINER).lower()) if not "\u0300" <= c <= "\u036f")
    return bare if bare[:1].isdigit() else unicodedata.normalize("NFC", bare)[:_STEM_LETTERS]


def _stemmed(text: Text, stems: dict[str, int]) -> Sequences:
    ids = np.array([stems.setdefault(stem(form), len(stems)) for form in text.vocabulary], np.int32)
    return Sequences(ids[text.sentences.words], text.sentences.offsets)


def _initial_side(sentences: Sequences, size: int) -> Side:
    unlinked = _unlinked(sentences, np.zeros(size))
    return Side(sentences, np.full(size, 1e3, np.float32), unlinked, Jumps.initial())


def _unlinked(sentences: Sequences, linked: Doubles) -> Floats:
    """The weight of generating each word from no word, which grows with how often it was left without a link."""
    left = np.maximum(np.bincount(sentences.words, minlength=len(linked)) - linked, 0) + 0.1
    weights: Floats = (_UNLINKED_WEIGHT * left / left.sum()).astype(np.float32)
    return weights


def _expect(model: Model, pairs: Longs, advance: Callable[[int], object]) -> tuple[Records, Links]:
    room, used = len(model.pair_counts) // 4 + 2 * MAX_LINKS, 0
    counts, links, buffer = new_table(room), [], np.empty((2, _LINKS_PER_CALL), np.int32)
    while len(pairs):
        if used + MAX_LINKS > room:
            room *= 2
            counts = new_table(room, entries_of(counts))
        done, new_pairs, linked = expect(model, pairs[:10_000], counts, room - used, buffer)
        links.append(buffer[:, :linked].copy())
        pairs, used = pairs[done:], used + new_pairs
        advance(done)
    return entries_of(counts), Links(*np.concatenate(links, axis=1))


def _maximise(model: Model, counts: Records) -> Model:
    source_words, target_words = words_of(counts)
    source = _reestimate(model.source, source_words, counts["count"], model.is_hmm)
    target = _reestimate(model.target, target_words, counts["count"], model.is_hmm)
    best_probability = counts["count"] * np.maximum(
        source.inverse_totals[source_words], target.inverse_totals[target_words]
    )
    kept = counts[best_probability > _LEAST_PROBABILITY]
    return Model(source, target, new_table(2 * len(kept), kept), model.is_hmm)


def _reestimate(side: Side, words: Longs, counts: Doubles, is_hmm: bool) -> Side:
    totals = np.bincount(words, counts, minlength=len(side.unlinked)).astype(np.float64)
    jumps = Jumps.estimate(side.jumps.counts) if is_hmm else side.jumps
    inverse_totals = (1 / (totals + _PRIOR_COUNT)).astype(np.float32)
    return Side(side.sentences, inverse_totals, _unlinked(side.sentences, totals), jumps)
