"""Many sentences or phrases in one flat array of word ids."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from models.arrays import Ints, Longs
from models.compiling import kernel, leaf, subroutine

EMPTY_HASH = 0x243F6A8885A308D3


class Sequences(NamedTuple):
    words: Ints
    offsets: Longs  # sequence n is words[offsets[n] : offsets[n + 1]]

    @classmethod
    def gather(cls, words: Ints, starts: Ints | Longs, lengths: Ints | Longs) -> "Sequences":
        """Copy these stretches of `words`."""
        offsets = offsets_of(lengths)
        return cls(words[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets)

    @property
    def lengths(self) -> Longs:
        return np.diff(self.offsets)

    def take(self, indices: Longs) -> "Sequences":
        return self.gather(self.words, self.offsets[indices], self.lengths[indices])

    def spell(self, index: int, vocabulary: Sequence[str]) -> str:
        return " ".join([vocabulary[word] for word in sequence_at(self, index).tolist()])


class SequenceBuilder:
    """Numbers words as they come, and adds the new ones to `ids`."""

    def __init__(self, ids: dict[str, int], split: Callable[[str], Iterable[str]] = lambda word: [word]) -> None:
        self.ids, self._split = ids, split
        self._chunks: dict[str, array[int]] = {}
        self._words, self._offsets = array("i"), array("q", [0])

    def add(self, chunks: Iterable[str]) -> None:
        """One sequence. A chunk is what stands between spaces: it recurs, so it is split into words only once."""
        for chunk in chunks:
            self._words += self._chunks.get(chunk) or self._number(chunk)
        self._offsets.append(len(self._words))

    def take(self) -> Sequences:
        """All that were added since the last call."""
        sequences = Sequences(np.array(self._words, np.int32), np.array(self._offsets, np.int64))
        del self._words[:], self._offsets[1:]
        return sequences

    def _number(self, chunk: str) -> "array[int]":
        ids = [self.ids.setdefault(word, len(self.ids)) for word in self._split(chunk)]
        return self._chunks.setdefault(chunk, array("i", ids))


def offsets_of(lengths: Sequence[int] | Ints | Longs) -> Longs:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = np.cumsum(lengths)
    return offsets


@subroutine
def sequence_at(sequences: Sequences, index: int) -> Ints:
    return sequences.words[sequences.offsets[index] : sequences.offsets[index + 1]]


@leaf
def extend_hash(so_far: int, value: int) -> int:
    """A 64-bit hash, one value at a time. Artifacts are sorted by it, so it can never change."""
    mixed = (so_far ^ value) * 0x2545F4914F6CDD1D
    return (mixed ^ ((mixed >> 32) & 0xFFFFFFFF)) * 0x5851F42D4C957F2D


@leaf
def hash_words(words: Ints) -> int:
    result = EMPTY_HASH
    for word in words:
        result = extend_hash(result, word)
    return result


@kernel
def hash_each(sequences: Sequences) -> Longs:
    hashes = np.empty(len(sequences.offsets) - 1, np.int64)
    for index in range(len(hashes)):
        hashes[index] = hash_words(sequence_at(sequences, index))
    return hashes


@leaf
def find_sorted(values: Ints | Longs, start: int, end: int, wanted: int) -> int:
    """Where `wanted` is in the sorted values[start:end], or -1. Halving with no early exit needs no branch."""
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (values[np.uint64(start + half)] <= wanted)
        size -= half
    return start if size == 1 and values[start] == wanted else -1
