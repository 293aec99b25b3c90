"""Expected counts of word pairs, in a hash table with linear probing."""

import numpy as np

from models.arrays import Longs, Records
from models.compiling import kernel, leaf

PAIR_COUNT = np.dtype([("key", np.int64), ("count", np.float64)])  # side by side, so a look-up is one cache miss
FREE = 0


def new_table(room: int, entries: Records | None = None) -> Records:
    """A table with room for this many pairs, which keeps it at most half full."""
    table = np.zeros(2 * room + 1, PAIR_COUNT)
    if entries is not None:
        _add_all(table, entries)
    return table


def entries_of(table: Records) -> Records:
    entries: Records = table[table["key"] != FREE]
    return entries


def words_of(entries: Records) -> tuple[Longs, Longs]:
    """The source and target word of each entry."""
    return (entries["key"] >> 32) - 1, entries["key"] & 0xFFFFFFFF


@leaf
def key_of(source: int, target: int) -> int:
    return (source + 1) << 32 | target


@leaf
def _home(table: Records, key: int) -> int:
    return (((key * 0x2545F4914F6CDD1D) >> 33) & 0x7FFFFFFF) * len(table) >> 31


@leaf
def _slot(table: Records, key: int) -> int:
    """Where the key is, or else the free slot where it belongs."""
    slot = _home(table, key)
    while table[slot].key != key and table[slot].key != FREE:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@leaf
def count_of(table: Records, key: int) -> float:
    count: float = table[_slot(table, key)].count
    return count


@leaf
def add(table: Records, key: int, count: float) -> bool:
    """Returns whether the pair is new."""
    entry = table[_slot(table, key)]
    is_new: bool = entry.key == FREE
    entry.key = key
    entry.count += count
    return is_new


@kernel
def _add_all(table: Records, entries: Records) -> None:
    for entry in entries:
        add(table, entry.key, entry.count)
