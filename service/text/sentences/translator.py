"""Translates sentences, checks each translation, and tries again in other ways for those that fail.

Every round is one batch for the models, and only the sentences that are still wrong go on to the next.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from models.translator import Hypothesis, SearchOptions
from service.batching import in_order
from service.text.assembly import Outcome, assemble
from service.text.chain import Chain
from service.text.job import MAX_ALIGNED_DEPTH
from service.text.layout import Sentence, has_words, split_at, split_clauses, split_repeats
from service.text.offload import compute
from service.text.results import warning
from service.text.sentences.attempts import LONGEST_READ_LIST, Attempts
from service.text.sentences.checks import BROKEN, SOUND
from service.text.sentences.draft import MAX_HIDDEN, Draft
from service.text.sentences.names import holds
from service.text.sentences.repetition import repeat_as_source

_WIDER_SEARCH = 4  # more hypotheses to choose from, when the first are wrong
_SLICE_SENTENCES = 1024  # no step on so many holds up the event loop


class _Cut(NamedTuple):
    attempts: Attempts
    parts: list[Sentence]  # none, if the sentence cannot be cut
    breaks_grammar: bool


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
        await self._lower_copied_words(attempts)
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

    async def _lower_copied_words(self, attempts: list[Attempts]) -> None:
        """A model that leaves "Price" as it is, for a name, translates "price"; unless it then drops the word."""
        retries = {}
        for place, each in enumerate(attempts):
            if copied := [word for word in each.draft.casing.plain_words if holds(word, each.text)]:
                retries[place] = Attempts(replace(each.draft, copied=copied), each.is_aligned)
        await self._decode(list(retries.values()), self.options)
        for place, retry in retries.items():
            first = attempts[place]
            if not retry.verdict.is_damaged and len(retry.text.split()) >= len(first.text.split()):
                attempts[place] = retry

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
        attempts = [each for each in attempts if each.verdict.is_damaged or each.verdict.flaws]
        cuts = await compute(_size(attempts), lambda: [cut for each in attempts if (cut := self._cut(each)).parts])
        if not cuts:
            return
        sentences = [part for cut in cuts for part in cut.parts]
        aligned = [cut.attempts.is_aligned for cut in cuts for _ in cut.parts]
        outcomes = iter(await self.translate(sentences, aligned))
        for each, parts, breaks_grammar in cuts:
            text = each.draft.sentence.text
            joined = assemble(text, parts, list(islice(outcomes, len(parts))), self.options.n_best)
            if each.verdict.is_damaged or len(joined.warnings) < len(each.verdict.flaws):
                each.alternatives, each.warnings = joined.alternatives, list(joined.warnings)
                if breaks_grammar and all(notice.code != "in_parts" for notice in joined.warnings):
                    each.warnings.append(warning("in_parts", text))

    def _cut(self, attempts: Attempts) -> _Cut:
        draft = attempts.draft.hiding(attempts.verdict.lost)
        clauses = split_clauses(draft.sentence, draft.hidden, self.chain.languages.source)
        if not clauses and "repetition" in attempts.verdict.flaws:
            clauses = split_repeats(draft.sentence, draft.hidden)
        if clauses or not attempts.verdict.is_damaged or not draft.hidden:
            return _Cut(attempts, clauses, breaks_grammar=False)
        parts = split_at(draft.sentence, draft.hidden)
        return _Cut(attempts, parts, breaks_grammar=sum(has_words(part.outline()) for part in parts) > 1)


def _size(attempts: Sequence[Attempts]) -> int:
    return sum(len(each.draft.input) for each in attempts)
