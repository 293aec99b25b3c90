"""Moses' phrase tables and reordering tables: `source ||| target ||| probabilities`."""

import math
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Longs
from models.errors import InvalidInput
from models.phrase.sequences import SequenceBuilder, Sequences, hash_each
from models.phrase.table import PhraseTable
from models.textfiles import read_lines
from training.phrase.moses.fields import line_error, log_scores, split_words


class Rows(NamedTuple):
    sources: Sequences
    targets: Sequences
    scores: Floats  # [rows, scores], logarithms

    @property
    def hashes(self) -> Longs:
        return hash_each(self.sources) * 3 + hash_each(self.targets)


def read_table(path: Path, score_count: int, source_ids: dict[str, int], target_ids: dict[str, int]) -> Rows:
    """New words are added to the two vocabularies. Fields past the scores, such as alignments, are not needed."""
    sources, targets, scores = SequenceBuilder(source_ids), SequenceBuilder(target_ids), array("f")
    for line, text in enumerate(read_lines(path), 1):
        if not text.strip():
            continue
        fields = [split_words(field) for field in text.split("|||", 3)[:3]]
        try:
            if len(fields) < 3 or not fields[0]:
                raise InvalidInput("a table line looks like 'source ||| target ||| 0.5 0.25'")
            scores.extend(log_scores(fields[2], score_count))
        except InvalidInput as error:
            raise line_error(path, line, error) from None
        sources.add(fields[0])
        targets.add(fields[1])
    if not scores:
        raise InvalidInput(f"{path} has no phrase pairs")
    return Rows(sources.take(), targets.take(), np.array(scores, np.float32).reshape(-1, score_count))


def scores_for(pairs: Rows, other: Rows, default: Floats) -> Floats:
    """The scores that another table gives to each of these pairs."""
    wanted, (hashes, rows) = pairs.hashes, np.unique(other.hashes, return_index=True)
    places = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
    return np.where((hashes[places] == wanted)[:, None], other.scores[rows[places]], default)


def table_lines(table: PhraseTable, source_words: list[str], target_words: list[str]) -> Iterator[tuple[str, str]]:
    """Each pair's line in the phrase table, and its line in the reordering table."""
    reordering = [probabilities(row) for row in table.reordering]
    for index in range(len(table.hashes)):
        source = table.sources.spell(index, source_words)
        for pair in range(table.first_pairs[index], table.first_pairs[index + 1]):
            phrases = f"{source} ||| {table.targets.spell(pair, target_words)} ||| "
            yield phrases + probabilities(table.scores[pair]), phrases + reordering[table.reordering_rows[pair]]


def probabilities(scores: Floats) -> str:
    return " ".join([f"{math.exp(score):.7g}" for score in scores.tolist()])
