"""Frames by column, as every reader gives them."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Doubles, Flags, Longs

LARGEST_NUMBER = 1e30  # well within float32


@dataclass(frozen=True)
class Labels:
    """A column of labels."""

    names: list[str]
    codes: Doubles  # [N] index into `names`; NaN in a gap

    @classmethod
    def of(cls, cells: list[str]) -> "Labels":
        """An empty cell is a gap."""
        names = sorted(set(cells) - {""})
        codes = {"": np.nan} | {name: code for code, name in enumerate(names)}
        return cls(names, np.array([codes[cell] for cell in cells], dtype=np.float64))

    def __getitem__(self, frames: Flags | Longs | slice) -> "Labels":
        return Labels(self.names, self.codes[frames])

    def cells(self) -> list[str]:
        names = [*self.names, ""]
        return [names[code] for code in np.nan_to_num(self.codes, nan=-1).astype(int).tolist()]


Column = Doubles | Labels  # numbers have NaN in their gaps


@dataclass(frozen=True)
class Sequences:
    """Several sequences, end to end."""

    columns: dict[str, Column]  # each [N]
    lengths: Longs

    def numbers(self, names: list[str]) -> Doubles:
        """[N, len(names)]"""
        return np.array([self.columns[name] for name in names], dtype=np.float64).T.copy()

    def select(self, chosen: Flags) -> "Sequences":
        frames = np.repeat(chosen, self.lengths)
        return Sequences({name: column[frames] for name, column in self.columns.items()}, self.lengths[chosen])

    def span(self, start: int, lengths: Longs) -> "Sequences":
        """Consecutive frames, as sequences of these lengths."""
        frames = slice(start, start + lengths.sum())
        return Sequences({name: column[frames] for name, column in self.columns.items()}, lengths)

    def with_numbers(self, names: list[str], values: Doubles) -> "Sequences":
        return Sequences(self.columns | dict(zip(names, values.T, strict=True)), self.lengths)
