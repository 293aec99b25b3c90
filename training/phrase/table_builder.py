"""From scored phrase pairs, trained or imported, to the table that the decoder searches."""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Floats, Ints
from models.phrase.language_model import LanguageModel
from models.phrase.options import estimate_pairs
from models.phrase.sequences import Sequences, hash_each, offsets_of
from models.phrase.table import PhraseTable


class Pairs(NamedTuple):
    """P phrase pairs, in any order."""

    sources: Sequences
    targets: Sequences
    scores: Floats  # [P, scores]
    reordering: Floats  # [P, 6]
    default_reordering: Floats  # [6], for words that pass through


def build_table(pairs: Pairs, lm: LanguageModel, weights: Doubles, limit: int | None) -> PhraseTable:
    """Rank each source phrase's translations as the decoder would, and keep the best `limit`."""
    hashes = hash_each(pairs.sources)
    order = np.lexsort((-estimate_pairs(pairs.targets, pairs.scores, lm, weights, 0, len(hashes)), hashes))
    distinct, firsts, counts = np.unique(hashes[order], return_index=True, return_counts=True)
    sources = pairs.sources.take(order[firsts])
    if limit is not None:
        order = order[np.arange(len(order)) - np.repeat(firsts, counts) < limit]
        counts = np.minimum(counts, limit)
    rows, reordering = _share_rows(pairs.reordering[order], pairs.default_reordering)
    targets = pairs.targets.take(order)
    return PhraseTable(distinct, sources, offsets_of(counts), targets, pairs.scores[order], rows, reordering)


def _share_rows(reordering: Floats, default: Floats) -> tuple[Ints, Floats]:
    bits = Sequences(reordering.view(np.int32).ravel(), np.arange(len(reordering) + 1) * len(default))
    _, firsts, rows = np.unique(hash_each(bits), return_index=True, return_inverse=True)
    return (rows + 1).astype(np.int32), np.vstack([default, reordering[firsts]])
