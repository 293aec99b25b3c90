"""Translates sentences, checks each translation, and tries again in other ways for those that fail.

Every round is one batch for the models, and only the sentences that are still wrong go on to the next.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from models.translator import Hypothesis, SearchOptions
from service.text.assembly import Outcome, assemble
from service.text.chain import Chain
from service.text.job import MAX_ALIGNED_DEPTH
from service.text.layout import Sentence, has_words, split_at, split_clauses
from service.text.offload import compute
from service.text.results import warning
from service.text.sentences.attempts import LONGEST_READ_LIST, Attempts
from service.text.sentences.checks import BROKEN, SOUND
from service.text.sentences.draft import MAX_HIDDEN, Draft
from service.text.sentences.repetition import repeat_as_source
from service.text.streaming import in_order

_WIDER_SEARCH = 4  # more hypotheses to choose from, when the first are wrong
_SLICE_SENTENCES = 1024  # no step on so many holds up the event loop


class SentenceTranslator:
    """What it returns holds every kept span, name, number and term. Lesser flaws may remain, with a warning."""

    def __init__(self, chain: Chain, options: SearchOptions) -> None:
        self.chain = chain
        self.options = options

    async def translate(self, sentences: Sequence[Sentence], aligned: Sequence[bool]) -> list[Outcome]:
        """`aligned` says which sentences need an alignment, even if the options ask for none."""
        if len(sentences) <= _SLICE_SENTENCES:
            return await self._translate(sentences, aligned)
        slices = (slice(start, start + _SLICE_SENTENCES) for start in range(0, len(sentences), _SLICE_SENTENCES))
        results = in_order(slices, lambda some: self._translate(sentences[some], aligned[some]))
        return [outcome async for _, outcomes in results for outcome in outcomes]

    async def _translate(self, sentences: Sequence[Sentence], aligned: Sequence[bool]) -> list[Outcome]:
        attempts = await compute(sum(len(sentence.text) for sentence in sentences), self._begin, sentences, aligned)
        await self._decode(attempts, self.options)
        if failed := [each for each in attempts if each.verdict is not SOUND or each.may_have_more]:
            await self._hide_what_was_lost(failed)
            await self._search_wider(failed)
            await compute(_size(failed), self._mend_repetitions, failed)
            await self._split(failed)
        return [each.outcome() for each in attempts]

    def _begin(self, sentences: Sequence[Sentence], aligned: Sequence[bool]) -> list[Attempts]:
        return [
            Attempts(Draft(sentence, self.chain.languages, sentence.kept, self.chain.reads_tokens), is_aligned)
            for sentence, is_aligned in zip(sentences, aligned, strict=True)
        ]

    async def _decode(self, attempts: Sequence[Attempts], options: SearchOptions) -> None:
        plain, aligned = [], []
        may_align = not options.alignments and self.options.n_best <= MAX_ALIGNED_DEPTH
        for each in attempts:
            draft = each.draft
            if len(draft.hidden) > MAX_HIDDEN:
                each.latest = BROKEN
            elif not has_words(draft.visible):
                each.consider(draft, [Hypothesis(draft.prompt)], 1)
            elif (each.is_aligned or draft.casing.stressed) and may_align:
                aligned.append(each)
            else:
                plain.append(each)
        if aligned:
            await asyncio.gather(self._ask(plain, options), self._ask(aligned, replace(options, alignments=True)))
        else:
            await self._ask(plain, options)

    async def _ask(self, attempts: Sequence[Attempts], options: SearchOptions) -> None:
        def consider_all() -> None:
            for each, hypotheses in zip(attempts, results, strict=True):
                each.consider(each.draft, hypotheses, self.options.n_best)

        if attempts:
            inputs = [each.draft.prompt for each in attempts]
            results = await self.chain.translate(inputs, options)
            await compute(sum(map(len, inputs)) * options.n_best, consider_all)

    async def _hide_what_was_lost(self, attempts: Sequence[Attempts]) -> None:
        for _ in range(2):  # with one span hidden, the model may lose another
            attempts = [
                each for each in attempts if each.latest.lost or (each.latest.is_broken and each.draft.stand_ins)
            ]
            for each in attempts:
                each.draft = each.draft.hiding(each.latest.lost)
            await self._decode(attempts, self.options)

    async def _search_wider(self, attempts: Sequence[Attempts]) -> None:
        wanting = [each for each in attempts if each.verdict is not SOUND or each.may_have_more]
        if (count := self.options.n_best) <= LONGEST_READ_LIST:
            await self._decode(wanting, replace(self.options, n_best=max(_WIDER_SEARCH, 2 * count)))

    def _mend_repetitions(self, attempts: Sequence[Attempts]) -> None:
        for each in attempts:
            if each.best and "repetition" in each.verdict.flaws:
                draft, found = each.best
                mended = repeat_as_source(draft.prompt, found.text, draft.languages)
                each.consider(draft, [replace(found, text=mended, alignment=None, derivation=None)], 1)

    async def _split(self, attempts: Sequence[Attempts]) -> None:
        """Translate clause by clause or, failing that, between the spans. Parts are smaller, so this ends."""
        attempts = [each for each in attempts if each.verdict is not SOUND]
        plans = await compute(
            _size(attempts), lambda: [(each, plan) for each in attempts if (plan := self._parts(each))[0]]
        )
        if not plans:
            return
        sentences = [part for _, (parts, _) in plans for part in parts]
        outcomes = iter(await self.translate(sentences, [each.is_aligned for each, (parts, _) in plans for _ in parts]))
        for each, (parts, is_cut_at_spans) in plans:
            joined = assemble(each.draft.sentence.text, parts, list(islice(outcomes, len(parts))), self.options.n_best)
            if each.verdict.is_damaged or len(joined.warnings) < len(each.verdict.flaws):
                each.alternatives, each.warnings = joined.alternatives, list(joined.warnings)
                if (
                    is_cut_at_spans
                    and not any(notice.code == "in_parts" for notice in joined.warnings)
                    and sum(has_words(part.outline()) for part in parts) > 1
                ):
                    each.warnings.append(warning("in_parts", each.draft.sentence.text))

    def _parts(self, attempts: Attempts) -> tuple[list[Sentence], bool]:
        """The parts, if there are any, and whether they are cut at the spans."""
        draft = attempts.draft.hiding(attempts.verdict.lost)
        clauses = split_clauses(draft.sentence, draft.hidden, self.chain.languages.source)
        if clauses or not attempts.verdict.is_damaged:
            return clauses, False
        return split_at(draft.sentence, draft.hidden) if draft.hidden else [], True


def _size(attempts: Sequence[Attempts]) -> int:
    return sum(len(each.draft.input) for each in attempts)
