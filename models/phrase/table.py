"""The phrase table: for each source phrase, its translations and their scores."""

from typing import NamedTuple

from models.arrays import Floats, Ints, Longs
from models.compiling import kernel, leaf
from models.phrase.sequences import Sequences, find_sorted, hash_words


class PhraseTable(NamedTuple):
    """S source phrases, in order of hash, and P pairs, in order of source and then best first."""

    hashes: Longs  # [S]
    sources: Sequences  # [S]
    first_pairs: Longs  # [S + 1]
    targets: Sequences  # [P]
    scores: Floats  # [P, scores]
    reordering_rows: Ints  # [P]; most pairs are rare and share a row
    reordering: Floats  # [rows, 6]: ln P(orientation) to the previous phrase, then to the next; row 0 is the default


@leaf
def pairs_of(table: PhraseTable, source: Ints) -> tuple[int, int]:
    """The range of pairs that translate a phrase, which may be empty."""
    index = find_sorted(table.hashes, 0, len(table.hashes), hash_words(source))
    if index < 0:
        return 0, 0
    return table.first_pairs[index], table.first_pairs[index + 1]


@kernel
def look_up(table: PhraseTable, source: Ints) -> tuple[int, int]:
    return pairs_of(table, source)
