"""chrF (Popović, 2015) with sacreBLEU's defaults. The library does not give out the counts, which add up."""

from collections import Counter
from collections.abc import Sequence

_ORDERS = range(1, 7)
_RECALL_WEIGHT = 2**2  # beta squared


def measure(hypothesis: str, references: Sequence[str], lowercase: bool) -> list[int]:
    """For each order, the n-grams of the hypothesis, of its best reference, and of both."""

    def ngrams(text: str) -> list[Counter[str]]:
        letters = "".join((text.lower() if lowercase else text).split())
        return [Counter([letters[start : start + n] for start in range(len(letters) - n + 1)]) for n in _ORDERS]

    def counts(reference: str) -> list[int]:
        return [
            count
            for ours, theirs in zip(found, ngrams(reference), strict=True)
            for count in (ours.total() if theirs else 0, theirs.total(), (ours & theirs).total())
        ]

    found = ngrams(hypothesis)
    return max(map(counts, references), key=score)


def score(counts: Sequence[int]) -> float:
    orders = [order for order in zip(counts[::3], counts[1::3], counts[2::3], strict=True) if order[0]]
    if not any(both for _, _, both in orders):
        return 0.0
    precision = sum(both / ours for ours, _, both in orders) / len(orders)
    recall = sum(both / theirs for _, theirs, both in orders) / len(orders)
    return 100 * ((1 + _RECALL_WEIGHT) * precision * recall / (_RECALL_WEIGHT * precision + recall))
