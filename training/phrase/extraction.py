"""Every phrase pair that is consistent with the word alignment (Koehn, 2010, section 5.2)."""

import unicodedata
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, Longs, Records
from models.compiling import kernel, leaf
from models.phrase.features import DISCONTINUOUS, MONOTONE, SWAP
from models.phrase.sequences import EMPTY_HASH, Sequences, extend_hash, hash_words
from training.phrase.alignment.posteriors import MAX_WORDS
from training.phrase.numbering import Text

SHARDS = 16  # by source phrase; only one shard's occurrences are in memory at a time
_UNLINKED_FIRST, _UNLINKED_LAST = np.iinfo(np.int32).max, -2

OCCURRENCE = np.dtype(
    [
        ("source_hash", np.int64),
        ("target_hash", np.int64),
        ("source_start", np.int32),
        ("target_start", np.int32),
        ("source_weight", np.float32),  # ln lex(source | target)
        ("target_weight", np.float32),
        ("source_length", np.uint8),
        ("target_length", np.uint8),
        ("to_previous", np.uint8),  # orientations
        ("to_next", np.uint8),
    ],
    align=True,
)


class AlignedText(NamedTuple):
    """One side of the corpus. Positions count through the whole text."""

    sentences: Sequences
    first_links: Ints  # [positions], positions in the other text
    last_links: Ints
    lexical: Floats  # [positions] each word's term in the lexical weight of any phrase that holds it
    digits: Longs  # [vocabulary] a word's digits, as a hash that adds up

    @classmethod
    def of(cls, text: Text, positions: Ints, other: Text, other_positions: Ints) -> "AlignedText":
        words = text.sentences.words
        first, last = np.full(len(words), _UNLINKED_FIRST, np.int32), np.full(len(words), _UNLINKED_LAST, np.int32)
        np.minimum.at(first, positions, other_positions)
        np.maximum.at(last, positions, other_positions)
        digits = [sum(32 ** unicodedata.decimal(c) for c in form if c.isdecimal()) for form in text.vocabulary]
        lexical = _lexical_terms(words, positions, other.sentences.words, other_positions)
        return cls(text.sentences, first, last, lexical, np.array([value % 2**55 for value in digits], np.int64))


def _lexical_terms(words: Ints, positions: Ints, other_words: Ints, other_positions: Ints) -> Floats:
    """ln of the mean of w(word | linked word) over a word's links, or of w(word | nothing) (Koehn et al., 2003).

    A consistent phrase pair holds all of a word's links, so the term is the same in every phrase.
    """
    given = other_words[other_positions]
    _, pairs, pair_counts = np.unique(
        given.astype(np.int64) << 32 | words[positions], return_inverse=True, return_counts=True
    )
    links = np.bincount(positions, minlength=len(words))
    terms = np.bincount(positions, pair_counts[pairs] / np.bincount(given)[given], len(words)) / np.maximum(links, 1)
    unlinked = words[links == 0]
    terms[links == 0] = np.bincount(unlinked)[unlinked] / max(len(unlinked), 1)
    return np.log(terms).astype(np.float32)


def extract(source: AlignedText, target: AlignedText, sentences: Longs, max_length: int, shard: int) -> Records:
    """The occurrences of this shard's phrase pairs."""
    per_sentence = MAX_WORDS * max_length**3
    buffer, parts = np.empty(per_sentence + (1 << 18), OCCURRENCE), []
    while len(sentences):
        done, count = _extract(source, target, sentences, max_length, shard, buffer, len(buffer) - per_sentence)
        parts.append(buffer[:count].copy())
        sentences = sentences[done:]
    return np.concatenate(parts, dtype=OCCURRENCE)


@kernel
def _extract(
    source: AlignedText, target: AlignedText, sentences: Longs, max_length: int, shard: int, out: Records, enough: int
) -> tuple[int, int]:
    done = count = 0
    while done < len(sentences) and count < enough:
        sentence = sentences[done]
        stop = source.sentences.offsets[sentence + 1]
        for start in range(source.sentences.offsets[sentence], stop):
            phrase_hash, first, last = EMPTY_HASH, _UNLINKED_FIRST, _UNLINKED_LAST
            for end in range(start + 1, min(start + max_length, stop) + 1):
                phrase_hash = extend_hash(phrase_hash, source.sentences.words[end - 1])
                first, last = min(first, source.first_links[end - 1]), max(last, source.last_links[end - 1])
                if (phrase_hash >> 32) & (SHARDS - 1) == shard and 0 <= last - first < max_length:
                    count = _add_pairs(
                        source, target, sentence, (start, end), (first, last + 1), max_length, out, count
                    )
        done += 1
    return done, count


@leaf
def _add_pairs(
    source: AlignedText,
    target: AlignedText,
    sentence: int,
    span: tuple[int, int],
    linked: tuple[int, int],
    max_length: int,
    out: Records,
    count: int,
) -> int:
    """Pair a source span with the words it is linked to, alone and with any unlinked words on either side."""
    for position in range(linked[0], linked[1]):
        if target.first_links[position] < span[0] or target.last_links[position] >= span[1]:
            return count
    earliest, latest = linked
    while earliest > target.sentences.offsets[sentence] and target.last_links[earliest - 1] == _UNLINKED_LAST:
        earliest -= 1
    while latest < target.sentences.offsets[sentence + 1] and target.last_links[latest] == _UNLINKED_LAST:
        latest += 1
    digits = _digits(source, span[0], span[1])
    for start in range(earliest, linked[0] + 1):
        for end in range(linked[1], min(latest, start + max_length) + 1):
            if _digits(target, start, end) == digits:  # a pair that changes a number would change a user's
                _describe(source, target, sentence, span, (start, end), out, count)
                count += 1
    return count


@leaf
def _describe(
    source: AlignedText,
    target: AlignedText,
    sentence: int,
    source_span: tuple[int, int],
    target_span: tuple[int, int],
    out: Records,
    index: int,
) -> None:
    pair, (start, end), (target_start, target_end) = out[index], source_span, target_span
    pair.source_start, pair.source_length = start, end - start
    pair.target_start, pair.target_length = target_start, target_end - target_start
    pair.source_hash = hash_words(source.sentences.words[start:end])
    pair.target_hash = hash_words(target.sentences.words[target_start:target_end])
    pair.source_weight = source.lexical[start:end].sum()
    pair.target_weight = target.lexical[target_start:target_end].sum()
    if target_start == target.sentences.offsets[sentence]:
        pair.to_previous = MONOTONE if start == source.sentences.offsets[sentence] else DISCONTINUOUS
    else:
        pair.to_previous = _orientation(target, target_start - 1, start - 1, end)
    if target_end == target.sentences.offsets[sentence + 1]:
        pair.to_next = MONOTONE if end == source.sentences.offsets[sentence + 1] else DISCONTINUOUS
    else:
        pair.to_next = _orientation(target, target_end, end, start - 1)


@leaf
def _orientation(target: AlignedText, neighbour: int, in_order: int, swapped: int) -> int:
    """By where the neighbouring target word is linked (Koehn et al., 2005)."""
    first, last = target.first_links[neighbour], target.last_links[neighbour]
    if first == in_order or last == in_order:
        return MONOTONE
    return SWAP if first == swapped or last == swapped else DISCONTINUOUS


@leaf
def _digits(text: AlignedText, start: int, end: int) -> int:
    total = 0
    for position in range(start, end):
        total += text.digits[text.sentences.words[position]]
    return total
