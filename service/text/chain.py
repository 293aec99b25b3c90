"""The models that translate one language pair: directly, or one after the other through a third language."""

from collections.abc import Sequence
from dataclasses import replace

from models.catalog import Leg
from models.translator import Alignment, Candidates, Direction, Hypothesis, Score, SearchOptions
from service.engine import Engine
from service.text.languages import Languages


class Chain:
    def __init__(self, engine: Engine, legs: Sequence[Leg]) -> None:
        self.engine = engine
        self.legs = legs
        self.direction = Direction(legs[0].direction.source, legs[-1].direction.target)
        self.languages = Languages.of(self.direction)
        self.name = ">".join("+".join(model.name for model in leg.models) for leg in legs)
        self.via = legs[0].direction.target if len(legs) > 1 else None
        # A Moses system reads and writes tokens, and its users expect just what Moses would write.
        self.reads_tokens = legs[-1].models[0].manifest.settings.get("text") == "tokenised"

    async def translate(self, sentences: Sequence[str], options: SearchOptions) -> list[list[Hypothesis]]:
        """Through a third language, alternatives and scores are those of the second leg."""
        if self.via is None:
            return await self.engine.translate(self.legs[0].models, sentences, options)
        first, second = self.legs
        to_pivot = SearchOptions(first.direction, options.beam_size, alignments=options.alignments)
        pivots = [found[0] for found in await self.engine.translate(first.models, sentences, to_pivot)]
        from_pivot = replace(options, direction=second.direction, derivation=False)
        results = await self.engine.translate(second.models, [pivot.text for pivot in pivots], from_pivot)
        return [[_compose(pivot, final) for final in found] for pivot, found in zip(pivots, results, strict=True)]

    async def score(self, segments: Sequence[Candidates]) -> dict[str, list[list[Score]]]:
        """The scores of each model of the last leg, by its name."""
        first, last = self.legs[0], self.legs[-1]
        if self.via is not None:
            sources = [segment.source for segment in segments]
            pivots = await self.engine.translate(first.models, sources, SearchOptions(first.direction))
            segments = [Candidates(found[0].text, texts) for found, (_, texts) in zip(pivots, segments, strict=True)]
        return {model.name: await self.engine.score([model], segments, last.direction) for model in last.models}


def _compose(pivot: Hypothesis, final: Hypothesis) -> Hypothesis:
    return replace(
        final,
        alignment=_through(pivot.alignment, final.alignment) if pivot.alignment and final.alignment else None,
        cut_short=pivot.cut_short or final.cut_short,
        lost=pivot.lost + final.lost,
    )


def _through(first: Alignment, second: Alignment) -> Alignment | None:
    """The product of the two matrices. The two models may cut the pivot's words differently."""
    import numpy as np  # on first use: the front process stays small

    if not (first.source_words and first.target_words and second.source_words and second.target_words):
        return None
    read, written = np.array(second.source_words), np.array(first.target_words)
    overlaps = (read[:, None, 0] < written[:, 1]) & (written[:, 0] < read[:, None, 1])  # [read word, written word]
    weights = np.array(second.weights) @ overlaps @ np.array(first.weights) + 1e-9  # [target word, source word]
    return Alignment(first.source_words, second.target_words, (weights / weights.sum(1, keepdims=True)).tolist())
