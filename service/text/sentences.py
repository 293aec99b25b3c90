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
from service.text.checks import BROKEN, SOUND, check
from service.text.draft import MAX_HIDDEN, Draft
from service.text.layout import Sentence, has_words, split_at, split_clauses
from service.text.offload import compute
from service.text.repetition import repeat_as_source
from service.text.results import Alternative, Notice, Piece, warning

_WIDER_SEARCH = 4  # more hypotheses to choose from, when the first are wrong


class _Attempts:
    """A sentence's best translations so far."""

    __slots__ = ("alternatives", "best", "draft", "is_aligned", "latest", "may_have_more", "verdict", "warnings")

    def __init__(self, draft: Draft, is_aligned: bool) -> None:
        self.draft = draft  # the latest
        self.is_aligned = is_aligned
        self.alternatives: list[Alternative] = []
        self.best: tuple[Draft, Hypothesis] | None = None
        self.verdict = self.latest = BROKEN  # of `alternatives`, and of the best translation of the latest draft
        self.may_have_more = False
        self.warnings: list[Notice] | None = None  # those of its parts, once it is split

    def consider(self, draft: Draft, hypotheses: Sequence[Hypothesis], count: int) -> None:
        """Keep the least wrong of these, unless what is kept is better."""
        judged = [(check(draft, text := draft.polish(found), found), text, found) for found in hypotheses]
        self.latest, _, best = judged[0] if judged[0][0] is SOUND else min(judged, key=lambda entry: entry[0].rank)
        if self.latest.is_broken or (self.latest is not SOUND and self.latest.rank >= self.verdict.rank):
            return
        distinct: dict[str, Alternative] = {}
        for verdict, text, found in judged:
            if verdict == self.latest and text not in distinct and len(distinct) < count:
                distinct[text] = draft.restore(text, found)
        self.verdict, self.best, self.alternatives = self.latest, (draft, best), list(distinct.values())
        self.may_have_more = len(distinct) < count <= len(hypotheses)

    def outcome(self) -> Outcome:
        if self.warnings is not None:
            return Outcome(self.alternatives, self.warnings)
        text = self.draft.sentence.text
        if self.verdict.is_damaged or not self.alternatives[0].text:
            whole = 0, len(text)
            return Outcome([Alternative(text, [Piece(whole, whole)])], [warning("untranslated", text)])
        return Outcome(self.alternatives, [warning(flaw, text) for flaw in self.verdict.flaws])


class SentenceTranslator:
    """What it returns holds every kept span, name, number and term. Lesser flaws may remain, with a warning."""

    def __init__(self, chain: Chain, options: SearchOptions) -> None:
        self.chain = chain
        self.options = options

    async def translate(self, sentences: Sequence[Sentence], aligned: Sequence[bool]) -> list[Outcome]:
        """`aligned` says which sentences need an alignment, even if the options ask for none."""
        size = sum(len(sentence.text) for sentence in sentences)
        attempts = await compute(size, self._begin, sentences, aligned)
        await self._decode(attempts, self.options)
        if failed := [each for each in attempts if each.verdict is not SOUND or each.may_have_more]:
            await self._hide_what_was_lost(failed)
            await self._search_wider(failed)
            self._mend_repetitions(failed)
            await self._split(failed)
        return [each.outcome() for each in attempts]

    def _begin(self, sentences: Sequence[Sentence], aligned: Sequence[bool]) -> list[_Attempts]:
        return [
            _Attempts(Draft(sentence, self.chain.languages, sentence.kept), is_aligned)
            for sentence, is_aligned in zip(sentences, aligned, strict=True)
        ]

    async def _decode(self, attempts: Sequence[_Attempts], options: SearchOptions) -> None:
        plain, aligned = [], []
        for each in attempts:
            draft = each.draft
            if len(draft.hidden) > MAX_HIDDEN:
                each.latest = BROKEN
            elif not has_words(draft.visible):
                each.consider(draft, [Hypothesis(draft.input)], 1)
            elif (each.is_aligned or draft.stressed) and not options.alignments:
                aligned.append(each)
            else:
                plain.append(each)
        if aligned:
            await asyncio.gather(self._ask(plain, options), self._ask(aligned, replace(options, alignments=True)))
        else:
            await self._ask(plain, options)

    async def _ask(self, attempts: Sequence[_Attempts], options: SearchOptions) -> None:
        def consider_all() -> None:
            for each, hypotheses in zip(attempts, results, strict=True):
                each.consider(each.draft, hypotheses, self.options.n_best)

        if attempts:
            inputs = [each.draft.input for each in attempts]
            results = await self.chain.translate(inputs, options)
            await compute(sum(map(len, inputs)) * options.n_best, consider_all)

    async def _hide_what_was_lost(self, attempts: Sequence[_Attempts]) -> None:
        for _ in range(2):  # with one span hidden, the model may lose another
            attempts = [each for each in attempts if each.latest.lost]
            for each in attempts:
                each.draft = each.draft.hiding(each.latest.lost)
            await self._decode(attempts, self.options)

    async def _search_wider(self, attempts: Sequence[_Attempts]) -> None:
        wanting = [each for each in attempts if each.verdict is not SOUND or each.may_have_more]
        count = self.options.n_best
        await self._decode(wanting, replace(self.options, n_best=max(_WIDER_SEARCH, count + min(count, 50))))

    def _mend_repetitions(self, attempts: Sequence[_Attempts]) -> None:
        for each in attempts:
            if each.best and "repetition" in each.verdict.flaws:
                draft, found = each.best
                mended = repeat_as_source(draft.input, found.text, draft.languages)
                if (
                    mended != found.text
                ):  # a loop is why its search was cut short, if it was; the length is checked anew
                    each.consider(
                        draft, [replace(found, text=mended, alignment=None, derivation=None, cut_short=False)], 1
                    )

    async def _split(self, attempts: Sequence[_Attempts]) -> None:
        """Translate clause by clause or, failing that, between the spans. Parts are smaller, so this ends."""
        plans = [(each, plan) for each in attempts if each.verdict is not SOUND and (plan := self._parts(each))[0]]
        if not plans:
            return
        sentences = [part for _, (parts, _) in plans for part in parts]
        outcomes = iter(await self.translate(sentences, [each.is_aligned for each, (parts, _) in plans for _ in parts]))
        for each, (parts, is_cut_at_spans) in plans:
            joined = assemble(each.draft.sentence.text, parts, list(islice(outcomes, len(parts))), self.options.n_best)
            if each.verdict.is_damaged or len(joined.warnings) < len(each.verdict.flaws):
                each.alternatives, each.warnings = joined
                if is_cut_at_spans and sum(has_words(part.outline()) for part in parts) > 1:
                    each.warnings.append(warning("in_parts", each.draft.sentence.text))

    def _parts(self, attempts: _Attempts) -> tuple[list[Sentence], bool]:
        """The parts, if there are any, and whether they are cut at the spans."""
        draft = attempts.draft.hiding(attempts.verdict.lost)
        clauses = split_clauses(draft.sentence, draft.hidden, self.chain.languages.source)
        if clauses or not attempts.verdict.is_damaged:
            return clauses, False
        return split_at(draft.sentence, draft.hidden) if draft.hidden else [], True
