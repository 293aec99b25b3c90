"""Puts sentences' translations back into the layout of their text."""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from service.text.layout import Sentence
from service.text.results import Alternative, Notice, Piece


class Outcome(NamedTuple):
    """The translations of a sentence or of a text, best first."""

    alternatives: list[Alternative]
    warnings: list[Notice]


def assemble(text: str, sentences: Sequence[Sentence], outcomes: Sequence[Outcome], count: int) -> Outcome:
    """The `count` best translations of a whole text, from those of its sentences."""
    if len(sentences) == 1 and len(sentences[0].text) == len(text):
        return outcomes[0]
    alternatives: dict[str, Alternative] = {}
    for ranks in _best_choices(outcomes, count):
        chosen = [outcome.alternatives[ranks.get(index, 0)] for index, outcome in enumerate(outcomes)]
        joined = _join(text, sentences, chosen)
        alternatives.setdefault(joined.text, joined)
    return Outcome(list(alternatives.values()), [warning for outcome in outcomes for warning in outcome.warnings])


def _best_choices(outcomes: Sequence[Outcome], count: int) -> list[dict[int, int]]:
    """Each choice gives the rank of the translation for those sentences that do not take their best."""
    if count == 1:
        return [{}]
    losses = {
        index: [(alternatives[0].score or 0.0) - (other.score or 0.0) for other in alternatives]
        for index, (alternatives, _) in enumerate(outcomes)
        if len(alternatives) > 1
    }
    choices: list[tuple[float, dict[int, int]]] = [(0.0, {})]
    for index in heapq.nsmallest(count, losses, key=lambda index: losses[index][1]):
        # The pair of the i-th choice and the j-th translation has at least i x j pairs that are no worse.
        pairs = (
            (total + loss, rank, choice)
            for place, (total, choice) in enumerate(choices, 1)
            for rank, loss in enumerate(losses[index][: count // place])
        )
        best = heapq.nsmallest(count, pairs, key=lambda pair: pair[:2])
        choices = [(total, {**choice, index: rank} if rank else choice) for total, rank, choice in best]
    return [choice for _, choice in choices]


def _join(text: str, sentences: Sequence[Sentence], chosen: Sequence[Alternative]) -> Alternative:
    parts: list[str] = []
    pieces = []
    features: Counter[str] = Counter()
    position = length = 0
    for sentence, translation in zip(sentences, chosen, strict=True):
        parts += text[position : sentence.start], translation.text
        length += sentence.start - position
        for (start, end), (first, last), alignment, derivation in translation.pieces:
            source = sentence.start + start, sentence.start + end
            pieces.append(Piece(source, (length + first, length + last), alignment, derivation))
        if translation.features:
            features.update(translation.features)
        position, length = sentence.end, length + len(translation.text)
    score = sum(translation.score or 0.0 for translation in chosen)
    return Alternative("".join(parts) + text[position:], pieces, score, dict(features))
