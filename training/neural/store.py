"""A corpus on disk, read in any order, so that memory does not grow with it."""

import hashlib
import math
import os
import random
import struct
import tempfile
from collections.abc import Iterable
from pathlib import Path

from training.corpus.files import Pair

_SPAN = struct.Struct("<QI")  # where a pair's bytes start, and how many they are


class PairStore:
    """Its files have no names, so they vanish however the process ends."""

    def __init__(self, pairs: Iterable[Pair], folder: Path) -> None:
        self._texts = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - see `close`
        self._spans = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.size, start, digest = 0, 0, hashlib.sha256()
        for source, target in pairs:
            line = f"{source}\t{target}\n".encode()
            self._texts.write(line)
            self._spans.write(_SPAN.pack(start, len(line)))
            digest.update(line)
            self.size, start = self.size + 1, start + len(line)
        self._texts.flush()
        self._spans.flush()
        self.digest = digest.hexdigest()
        self._held_out: set[int] = set()

    def __len__(self) -> int:
        """The pairs left to train on."""
        return self.size - len(self._held_out)

    def hold_out(self, count: int) -> list[Pair]:
        """Take pairs out of training: the same ones whatever the seed, so that an ensemble shares its dev set."""
        self._held_out = set(random.Random(0).sample(range(self.size), count))
        return [self._read(index) for index in sorted(self._held_out)]

    def part(self, seed: str, number: int, parts: int) -> list[Pair]:
        """One of `parts` even shares of the corpus in a random order.

        The order is `i -> (a * i + b) mod size`, which visits every pair once and takes no memory.
        """
        rng = random.Random(seed)
        stride, offset = 0, rng.randrange(self.size)
        while math.gcd(stride, self.size) != 1:
            stride = rng.randrange(self.size)
        places = range(number * self.size // parts, (number + 1) * self.size // parts)
        indices = sorted((stride * place + offset) % self.size for place in places)  # a disk likes them ascending
        pairs = [self._read(index) for index in indices if index not in self._held_out]
        random.Random(f"{seed} {number}").shuffle(pairs)
        return pairs

    def sample(self, count: int) -> list[Pair]:
        return self.part("sample", 0, max(1, self.size // count))[:count]

    def close(self) -> None:
        self._texts.close()
        self._spans.close()

    def _read(self, index: int) -> Pair:
        start, length = _SPAN.unpack(os.pread(self._spans.fileno(), _SPAN.size, index * _SPAN.size))
        source, target = os.pread(self._texts.fileno(), length - 1, start).decode().split("\t")
        return source, target
