import math
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from models.phrase.sequences import SequenceBuilder
from training.phrase.extraction import SHARDS, AlignedText, extract
from training.phrase.numbering import Text
from training.phrase.scoring import score_pairs


def aligned(corpus):
    """From (source, target, links) for each sentence."""
    texts, positions = [], []
    for side in 0, 1:
        builder = SequenceBuilder({})
        for pair in corpus:
            builder.add(pair[side].split())
        sentences = builder.take()
        texts.append(Text(sentences, list(builder.ids)))
        places = [
            start + link[side] for start, pair in zip(sentences.offsets, corpus, strict=False) for link in pair[2]
        ]
        positions.append(np.array(places, np.int32))
    sides = [AlignedText.of(texts[side], positions[side], texts[1 - side], positions[1 - side]) for side in (0, 1)]
    return texts, sides


def scored(corpus, max_singleton_length=9):
    (source, target), sides = aligned(corpus)
    pairs = score_pairs(*sides, np.arange(len(corpus)), 4, max_singleton_length)
    return {
        (pairs.sources.spell(n, source.vocabulary), pairs.targets.spell(n, target.vocabulary)): np.exp(
            [*scores, *turns]
        )
        for n, (scores, turns) in enumerate(zip(pairs.scores, pairs.reordering, strict=True))
    }


@pytest.mark.parametrize("seed", range(20))
def test_extraction_finds_exactly_the_consistent_pairs(seed):
    rng = random.Random(seed)
    sizes = rng.randint(1, 8), rng.randint(1, 8)
    links = {(rng.randrange(sizes[0]), rng.randrange(sizes[1])) for _ in range(rng.randint(1, 6))}
    expected = Counter(
        (start, end - start, first, last - first)
        for start, end in combinations(range(sizes[0] + 1), 2)
        for first, last in combinations(range(sizes[1] + 1), 2)
        if max(end - start, last - first) <= 4
        and any(start <= i < end for i, _ in links)
        and all((start <= i < end) == (first <= j < last) for i, j in links)
    )
    _, sides = aligned([(" ".join("abcdefgh"[: sizes[0]]), "x " * sizes[1], links), ("a", "x", [])])

    fields = ["source_start", "source_length", "target_start", "target_length"]
    shards = (extract(*sides, np.arange(2), 4, shard)[fields].tolist() for shard in range(SHARDS))
    assert Counter(pair for shard in shards for pair in shard) == expected


def test_scores_by_hand():
    swapped = ("red cat", "chat rouge", [(0, 1), (1, 0)])
    table = scored([swapped, swapped, ("cat", "le matou", [(0, 1)]), ("tom", "matou", [(0, 0)])])

    # p(source | target), its lexical weight, p(target | source), its lexical weight, exp(-1 / count)
    assert table["cat", "chat"][:5] == pytest.approx([1, 1, 2 / 4, 2 / 3, math.exp(-1 / 2)])
    assert table["cat", "matou"][:5] == pytest.approx([1 / 2, 1 / 2, 1 / 4, 1 / 3, math.exp(-1)])
    assert table["cat", "le matou"][:4] == pytest.approx([1, 1 / 2, 1 / 4, 1 / 3])
    to_previous, to_next = table["red", "rouge"][5:].reshape(2, 3)
    assert (to_previous.argmax(), to_next.argmax(), table["cat", "chat"][8:].argmax()) == (1, 2, 1)
    assert to_previous.sum() == pytest.approx(1)


def test_long_singletons_and_pairs_that_change_a_number_are_left_out():
    in_order = [(0, 0), (1, 1)]
    corpus = [("a b", "x y", in_order)] * 2 + [("a c", "x z", in_order), ("1.5 23", "1,5 24", in_order)]
    assert set(scored(corpus, 1)) == {("a", "x"), ("b", "y"), ("c", "z"), ("a b", "x y"), ("1.5", "1,5")}
