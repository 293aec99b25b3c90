"""Orders candidate translations by a weighted sum of features: the models' scores and the caller's own."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from models.errors import InvalidInput
from models.nbest import OWN_SCORE
from models.translator import Candidates
from service.text.assembly import Outcome
from service.text.chain import Chain
from service.text.job import Job
from service.text.offload import compute
from service.text.scoring import Scorer


class Candidate(NamedTuple):
    text: str
    score: float | None = None
    features: Mapping[str, float] = {}


class Segment(NamedTuple):
    text: str
    candidates: Sequence[Candidate]
    own_length: int = 1  # if its candidates' scores are sums, the default average divides them by this


class Ranked(NamedTuple):
    place: int  # in the caller's list
    score: float
    features: dict[str, float]


async def rescore(
    chain: Chain, segments: Sequence[Segment], weights: Mapping[str, float] | None, features: Iterable[str] = ()
) -> list[list[Ranked]]:
    """Each segment's candidates, best first. `features` may be weighted even if none of these candidates has them."""
    models = [model.name for model in chain.legs[-1].models]
    size = 20 * sum(len(segment.candidates) + 1 for segment in segments)
    weightings = await compute(size, _weigh, segments, models, weights, features)
    texts = [Candidates(text, [candidate.text for candidate in candidates]) for text, candidates, _ in segments]
    scores = await Scorer(chain).score(texts)
    return await compute(size, lambda: list(map(_rank, segments, scores, weightings)))


async def rerank(
    texts: Sequence[str], outcomes: Sequence[Outcome], chain: Chain, judges: Chain, job: Job
) -> list[Outcome]:
    """The best of the n-best lists that `chain` made, once `judges` have scored them too."""
    are_sums = chain.legs[-1].models[0].manifest.kind == "phrase"  # undivided, they would drown the judges' means
    segments = [
        Segment(
            text,
            [Candidate(each.text, each.score or 0.0, each.features) for each in outcome.alternatives],
            len(text.split()) + 1 if are_sums else 1,
        )
        for text, outcome in zip(texts, outcomes, strict=True)
    ]
    reranked = []
    for (alternatives, warnings), ranking in zip(outcomes, await rescore(judges, segments, job.weights), strict=True):
        best = ranking[: job.n_best or 1]
        chosen = [replace(alternatives[place], score=score, features=features) for place, score, features in best]
        reranked.append(Outcome(chosen, warnings))
    return reranked


def _weigh(
    segments: Sequence[Segment], models: Sequence[str], weights: Mapping[str, float] | None, others: Iterable[str]
) -> list[Mapping[str, float]]:
    """By default, an even average of the models' scores with the caller's, or else with the caller's features."""
    known = dict.fromkeys([*models, *others])
    weightings: list[Mapping[str, float]] = []
    for number, (_, candidates, own_length) in enumerate(segments):
        have_scores = {candidate.score is not None for candidate in candidates}
        if len(have_scores) > 1 and (weights is None or weights.get(OWN_SCORE)):
            raise InvalidInput(f"segment {number}: some candidates have a score and others none; give all or none one")
        features = dict.fromkeys(name for candidate in candidates for name in candidate.features)
        averaged = dict.fromkeys([*models, *([OWN_SCORE] if True in have_scores else features)])
        average = {name: 1 / len(averaged) / (own_length if name == OWN_SCORE else 1) for name in averaged}
        weightings.append(average if weights is None else weights)
        known |= averaged | features
    if weights is not None and not any(weights.values()):
        raise InvalidInput(f"the weights are all 0; the features are: {', '.join(list(known)[:50])}")
    unknown = [name for name in weights or () if name not in known]
    if unknown and any(segment.candidates for segment in segments):
        raise InvalidInput(
            f"no candidate has the weighted feature '{unknown[0]}'; the features are: {', '.join(list(known)[:50])}"
        )
    return weightings


def _rank(segment: Segment, scores: Sequence[Mapping[str, float]], weights: Mapping[str, float]) -> list[Ranked]:
    ranking = []
    for place, (candidate, by_model) in enumerate(zip(segment.candidates, scores, strict=True)):
        own = {} if candidate.score is None else {OWN_SCORE: candidate.score}
        features = {**candidate.features, **own, **by_model}
        score = sum(weights.get(name, 0.0) * value for name, value in features.items())
        if not math.isfinite(score):
            raise InvalidInput("the weighted sum of a candidate's features is too large for a number")
        ranking.append(Ranked(place, score, features))
    return sorted(ranking, key=lambda ranked: -ranked.score)
