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
_MAX_HELD_OUT_COPIES = 4


class PairStore:
    """Its files have no names, so they vanish however the process ends."""

    def __init__(self, pairs: Iterable[Pair], folder: Path, distilled: Iterable[Pair] = ()) -> None:
        self._texts = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - see `close`
        self._spans = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._held_out: set[int] = set()
        self.size, digest = 0, hashlib.sha256()
        try:
            self._append(pairs, digest)
            self.first_distilled = self.size
            self._append(distilled, digest)
        except BaseException:
            self.close()
            raise
        self.digest = digest.hexdigest()

    def __len__(self) -> int:
        """The pairs left to train on."""
        return self.size - len(self._held_out)

    def read(self, index: int) -> Pair:
        start, length = _SPAN.unpack(os.pread(self._spans.fileno(), _SPAN.size, index * _SPAN.size))
        source, target = os.pread(self._texts.fileno(), length - 1, start).decode().split("\t")
        return source, target

    def hold_out(self, count: int) -> tuple[list[Pair], int]:
        """Take pairs out of training: the same ones whatever the seed, so that an ensemble shares its dev set.

        Their copies go too, unless they are so many that the pair is surely meant to be learnt. Such pairs are counted.
        """
        chosen = sorted(random.Random(0).sample(range(self.first_distilled), min(count, self.first_distilled)))
        pairs = list(map(self.read, chosen))
        copies: dict[bytes, list[int]] = {_line(pair): [] for pair in pairs}
        self._texts.seek(0)
        for index, line in enumerate(self._texts):
            if line in copies and len(copies[line]) <= _MAX_HELD_OUT_COPIES:
                copies[line].append(index)
        most = min(_MAX_HELD_OUT_COPIES, self.size // (2 * len(pairs)))  # at least half of the corpus stays
        self._held_out = set(chosen).union(*(found for found in copies.values() if len(found) <= most))
        return pairs, sum(not self._held_out.issuperset(copies[_line(pair)]) for pair in pairs)

    def part(self, seed: str, number: int, parts: int) -> list[int]:
        """The indices of one of `parts` even shares of the corpus, in a random order.

        The shares are cut from `i -> (a * i + b) mod size`, which visits every pair once and takes no memory.
        """
        rng = random.Random(seed)
        stride, offset = 0, rng.randrange(self.size)
        while math.gcd(stride, self.size) != 1:
            stride = rng.randrange(self.size)
        places = range(number * self.size // parts, (number + 1) * self.size // parts)
        indices = sorted({(stride * place + offset) % self.size for place in places} - self._held_out)
        random.Random(f"{seed} {number}").shuffle(indices)
        return indices

    def sample(self, count: int) -> list[Pair]:
        return list(map(self.read, self.part("sample", 0, max(1, self.size // count))[:count]))

    def close(self) -> None:
        self._texts.close()
        self._spans.close()

    def _append(self, pairs: Iterable[Pair], digest: "hashlib._Hash") -> None:
        start = self._texts.tell()
        for line in map(_line, pairs):
            self._texts.write(line)
            self._spans.write(_SPAN.pack(start, len(line)))
            digest.update(line)
            self.size, start = self.size + 1, start + len(line)
        self._texts.flush()
        self._spans.flush()


def _line(pair: Pair) -> bytes:
    return f"{pair[0]}\t{pair[1]}\n".encode()
