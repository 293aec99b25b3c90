"""From occurrences of phrase pairs to their probabilities."""

from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from models.arrays import Floats, Longs, Records
from models.phrase.features import ORIENTATIONS
from models.phrase.sequences import Sequences
from training.phrase.extraction import SHARDS, AlignedText, extract
from training.phrase.table_builder import Pairs

_REORDERING_PRIOR = 1.5  # the weight, in occurrences, of the corpus's overall orientations in each pair's own


class _Counted(NamedTuple):
    examples: Records  # one occurrence of each pair, with the best lexical weights of any
    counts: Longs
    source_counts: Longs
    orientations: Floats  # [pairs, 6] counts


def score_pairs(
    source: AlignedText, target: AlignedText, sentences: Longs, max_length: int, max_singleton_length: int
) -> Pairs:
    """A long pair that was seen once is nearly always noise, and most pairs are such: they are counted but not kept."""
    shards, target_hashes = [], []
    for shard in tqdm(range(SHARDS), desc="Extracting phrases", disable=None):
        occurrences = extract(source, target, sentences, max_length, shard)
        target_hashes.append(np.sort(occurrences["target_hash"]))
        shards.append(_count(occurrences, max_singleton_length))
    examples, counts, source_counts, orientations = map(np.concatenate, zip(*shards, strict=True))
    del shards
    target_counts = _occurrences_of(examples["target_hash"], target_hashes)
    del target_hashes
    scores = np.empty((len(counts), 5), np.float32)
    scores[:, 0], scores[:, 1] = np.log(counts / target_counts), examples["source_weight"]
    scores[:, 2], scores[:, 3] = np.log(counts / source_counts), examples["target_weight"]
    scores[:, 4] = -1 / counts  # relative frequency overrates rare pairs; tuning decides by how much
    overall = (orientations.sum(axis=0, dtype=np.float64) + 1) / (counts.sum() + ORIENTATIONS)
    orientations += _REORDERING_PRIOR * overall
    orientations /= counts[:, None] + _REORDERING_PRIOR
    return Pairs(
        Sequences.gather(source.sentences.words, examples["source_start"], examples["source_length"]),
        Sequences.gather(target.sentences.words, examples["target_start"], examples["target_length"]),
        scores,
        np.log(orientations, out=orientations),
        np.log(overall).astype(np.float32),
    )


def _count(occurrences: Records, max_singleton_length: int) -> _Counted:
    pair_hashes = occurrences["source_hash"] * 3 + occurrences["target_hash"]
    _, pairs, counts = np.unique(pair_hashes, return_inverse=True, return_counts=True)
    is_kept = (counts[pairs] > 1) | (occurrences["source_length"] <= max_singleton_length)
    kept = occurrences[is_kept]
    _, firsts, pairs, counts = np.unique(pairs[is_kept], return_index=True, return_inverse=True, return_counts=True)
    examples = kept[firsts]
    for field in "source_weight", "target_weight":
        best = examples[field].copy()
        np.maximum.at(best, pairs, kept[field].copy())
        examples[field] = best
    orientations = [
        np.bincount(pairs * ORIENTATIONS + kept[field], minlength=len(counts) * ORIENTATIONS).reshape(-1, ORIENTATIONS)
        for field in ("to_previous", "to_next")
    ]
    source_counts = _occurrences_of(examples["source_hash"], [np.sort(occurrences["source_hash"])])
    return _Counted(examples, counts, source_counts, np.hstack(orientations).astype(np.float32))


def _occurrences_of(hashes: Longs, sorted_parts: list[Longs]) -> Longs:
    distinct, places = np.unique(hashes, return_inverse=True)  # searching in order is far quicker
    counts = np.zeros(len(distinct), np.int64)
    for part in sorted_parts:
        counts += np.searchsorted(part, distinct, "right") - np.searchsorted(part, distinct, "left")
    return counts[places]
