"""Sentences of mixed lengths, stored end to end so that nothing is computed on padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class Layout:
    """Which sentence each row of a flat tensor belongs to. A sentence's rows are adjacent, and it may have none.

    The rows are the pieces of a source or of a target, or the hypotheses of a search.
    """

    owner: Tensor  # [N], ascending
    sentences: int

    @cached_property
    def lengths(self) -> Tensor:
        """[B], on the CPU."""
        return torch.bincount(self.owner, minlength=self.sentences).cpu()

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max())

    @property
    def is_rectangular(self) -> bool:
        return len(self.owner) == self.sentences * self.longest

    @cached_property
    def is_real(self) -> Tensor:
        """[B, longest], False on padding."""
        return self._is_real_on_host.to(self.owner.device)

    @cached_property
    def _is_real_on_host(self) -> Tensor:
        return torch.arange(self.longest) < self.lengths[:, None]

    @cached_property
    def _slots(self) -> Tensor:
        return self._is_real_on_host.flatten().nonzero()[:, 0].to(self.owner.device)  # [N]; `nonzero` waits for a GPU

    def pad(self, flat: Tensor) -> Tensor:
        """[N, ...] -> [B, longest, ...], padded with zeros."""
        if not self.is_rectangular:
            flat = flat.new_zeros(self.sentences * self.longest, *flat.shape[1:]).index_copy_(0, self._slots, flat)
        return torch.unflatten(flat, 0, (self.sentences, self.longest))

    def unpad(self, padded: Tensor) -> Tensor:
        """[B, longest, ...] -> [N, ...]"""
        flat = padded.flatten(0, 1)
        return flat if self.is_rectangular else flat.index_select(0, self._slots)


@dataclass(frozen=True)
class Batch:
    pieces: Tensor  # [T]
    layout: Layout

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]], device: torch.device | str = "cpu") -> "Batch":
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        pieces = torch.from_numpy(np.fromiter(chain.from_iterable(sentences), np.int64, lengths.sum()))
        layout = Layout(torch.from_numpy(np.arange(len(sentences)).repeat(lengths)).to(device), len(sentences))
        vars(layout)["lengths"] = torch.from_numpy(lengths)  # known here, so that no one waits for a GPU to count
        return cls(pieces.to(device), layout)
