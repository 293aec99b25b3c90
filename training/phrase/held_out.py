"""Keeps the dev set out of training. Tuned on sentences that it has memorised, a system trusts rare phrases blindly."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from training.corpus.files import Pair

FEWEST_DEV_PAIRS = 50  # weights that were fitted to fewer translate worse than untuned ones
_SHARE, _MOST = 0.05, 2000


def choose_dev(pairs: Sequence[Pair]) -> list[Pair]:
    """A sample of the corpus, or nothing if it is too small to spare one that is worth tuning on."""
    size = min(int(_SHARE * len(pairs)), _MOST)
    return random.Random(0).sample(pairs, size) if size >= FEWEST_DEV_PAIRS else []


def without_dev(pairs: Iterable[Pair], dev: Sequence[Pair], dropped: Counter[str]) -> Iterator[Pair]:
    """If that would leave nothing, the user meant to tune on the corpus itself, and it is used whole."""
    held_out, any_left = set(dev), False
    overlap = []
    for pair in pairs:
        if pair in held_out:
            overlap.append(pair)
        else:
            any_left = True
            yield pair
    if any_left:
        dropped["in the dev set"] += len(overlap)
    else:
        yield from overlap


def without_references(monolingual: Iterable[str], dev: Sequence[Pair]) -> Iterator[str]:
    """A language model that knew the dev set's translations would be given far too much weight."""
    references = {tuple(reference.split()) for _, reference in dev}
    return (sentence for sentence in monolingual if tuple(sentence.split()) not in references)
