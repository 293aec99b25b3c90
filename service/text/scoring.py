"""The score of a whole text. N-best lists and rescoring both get theirs here, so the two always agree."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from models.errors import Unsupported
from models.translator import Candidates, Score
from service.text import typography
from service.text.assembly import Outcome
from service.text.chain import Chain
from service.text.languages import Languages
from service.text.layout import Sentence, find_sentences
from service.text.markup.inline import read_text
from service.text.offload import compute
from service.text.results import Alternative
from service.text.sentences.capitals import is_shouting, sentence_case
from service.text.sentences.draft import placeholder

_MOST_MERGED = 4  # sentences on one side that may stand for one on the other


class _Pair(NamedTuple):
    source: str
    target: str


class Scorer:
    """Remembers each pair of sentences, so that no model scores one twice."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._scores: dict[str, dict[_Pair, Score]] = {model.name: {} for model in chain.legs[-1].models}

    async def score(self, segments: Sequence[Candidates]) -> list[list[dict[str, float]]]:
        """For each candidate, by model: its sentences' log-probability, divided by their number of pieces."""
        size = sum(len(source) + sum(map(len, texts)) for source, texts in segments)
        pairs = await compute(size, lambda: [_pair_sentences(segment, self.chain.languages) for segment in segments])
        if new := await compute(size, self._group_new_pairs, pairs):
            await compute(size, self._remember, new, await self.chain.score(new))
        return await compute(size, lambda: [list(map(self._add_up, segment)) for segment in pairs])

    async def rank(self, texts: Sequence[str], outcomes: Sequence[Outcome]) -> list[Outcome]:
        """The translations of each text with their scores, best first."""
        lists = [outcome.alternatives for outcome in outcomes]
        segments = [Candidates(text, [each.text for each in found]) for text, found in zip(texts, lists, strict=True)]
        with suppress(Unsupported):  # a model that cannot score a given text keeps the scores of its search
            scores = await self.score(segments)
            lists = [list(map(_with_scores, found, row)) for found, row in zip(lists, scores, strict=True)]
        return [
            Outcome(sorted(found, key=lambda each: -(each.score or 0.0)), outcome.warnings)
            for found, outcome in zip(lists, outcomes, strict=True)
        ]

    def _group_new_pairs(self, pairs: list[list[list[_Pair]]]) -> list[Candidates]:
        targets: dict[str, list[str]] = {}
        for pair in dict.fromkeys(pair for segment in pairs for candidate in segment for pair in candidate):
            if not all(pair in known for known in self._scores.values()):
                targets.setdefault(pair.source, []).append(pair.target)
        return [Candidates(source, texts) for source, texts in targets.items()]

    def _remember(self, segments: Sequence[Candidates], scores: Mapping[str, list[list[Score]]]) -> None:
        pairs = [_Pair(source, text) for source, texts in segments for text in texts]
        for name, rows in scores.items():
            self._scores[name].update(zip(pairs, (score for row in rows for score in row), strict=True))

    def _add_up(self, candidate: Sequence[_Pair]) -> dict[str, float]:
        return {name: _normalised([known[pair] for pair in candidate]) for name, known in self._scores.items()}


def _with_scores(alternative: Alternative, by_model: Mapping[str, float]) -> Alternative:
    return replace(alternative, score=fmean(by_model.values()), features={**alternative.features, **by_model})


def _normalised(scores: Sequence[Score]) -> float:
    """With nothing to translate, the copy is certain."""
    return sum(score.log_probability for score in scores) / sum(score.length for score in scores) if scores else 0.0


def _pair_sentences(segment: Candidates, languages: Languages) -> list[list[_Pair]]:
    source = read_text(segment.source).text
    sentences = find_sentences(source, languages.source)
    candidates = [read_text(text).text for text in segment.texts]
    if not sentences:
        return [[] if text == source else _as_shown([Sentence(0, source)], [text], languages) for text in candidates]
    if len(sentences) == 1:
        before, after = source[: sentences[0].start], source[sentences[0].end :]
        bare = [text.removeprefix(before).removesuffix(after) for text in candidates]
        return [[pair] for pair in _as_shown(sentences, bare, languages)]
    return [
        [
            pair
            for sources, targets in _match(sentences, find_sentences(text, languages.target))
            for pair in _as_shown(sources, [text[targets[0].start : targets[-1].end] if targets else ""], languages)
        ]
        for text in candidates
    ]


def _match(sources: list[Sentence], targets: list[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """One for one if they are as many. Otherwise the side with more has neighbours merged, by their lengths."""

    def misfit(counts: tuple[int, int]) -> float:
        lengths = _length(sources[first : first + counts[0]]), _length(targets[other : other + counts[1]])
        return abs(math.log(ratio * lengths[0] / lengths[1]))

    ratio = _length(targets) / _length(sources)
    first = other = 0
    while first < len(sources):
        left, others_left = len(sources) - first, len(targets) - other
        merges = range(1, min(abs(left - others_left) + 1, _MOST_MERGED) + 1)
        if left == 1 or not others_left:
            counts = 1, others_left
        elif others_left == 1:
            counts = merges[-1], 1
        else:
            counts = min([(count, 1) if left > others_left else (1, count) for count in merges], key=misfit)
        yield sources[first : first + counts[0]], targets[other : other + counts[1]]
        first, other = first + counts[0], other + counts[1]


def _length(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.text) for sentence in sentences) + 1


def _as_shown(sources: Sequence[Sentence], targets: Sequence[str], languages: Languages) -> list[_Pair]:
    """Both sides as translation would show them to a model: kept spans as placeholders, capitals in sentence case."""
    kept = [span.output for sentence in sources for span in sentence.kept]

    def mask(text: str) -> str:
        for number, span in enumerate(kept):
            text = text.replace(span, placeholder(number), 1)
        return typography.normalise(text.strip().encode(errors="replace").decode())

    source, texts = mask(" ".join(sentence.text for sentence in sources)), list(map(mask, targets))
    if is_shouting(source):
        source = sentence_case(source, languages)
        texts = [sentence_case(text, Languages(*languages[::-1])) if text.isupper() else text for text in texts]
    return [_Pair(source, text) for text in texts]
