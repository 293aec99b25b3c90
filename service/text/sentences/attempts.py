"""The best translations of a sentence so far."""

from collections.abc import Sequence

from models.translator import Hypothesis
from service.text.assembly import Outcome
from service.text.results import Alternative, Notice, Piece, warning
from service.text.sentences.checks import BROKEN, SOUND, Verdict, check
from service.text.sentences.draft import Draft

# A longer n-best list is for reranking, not for reading: it keeps its flawed entries, and is not searched for twice.
LONGEST_READ_LIST = 50


class Attempts:
    __slots__ = ("alternatives", "best", "draft", "is_aligned", "latest", "may_have_more", "verdict", "warnings")

    def __init__(self, draft: Draft, is_aligned: bool) -> None:
        self.draft = draft  # the latest
        self.is_aligned = is_aligned
        self.alternatives: list[Alternative] = []
        self.best: tuple[Draft, Hypothesis] | None = None
        self.verdict = self.latest = BROKEN  # of `alternatives`, and of the best translation of the latest draft
        self.may_have_more = False  # checks, or repeats, left fewer translations than were asked for
        self.warnings: list[Notice] | None = None  # those of its parts, once it is split

    @property
    def text(self) -> str:
        return self.alternatives[0].text if self.alternatives else ""

    def consider(self, draft: Draft, hypotheses: Sequence[Hypothesis], count: int) -> None:
        """Keep the `count` least wrong of these, unless what is kept is better."""
        judged = [_judge(draft, found) for found in hypotheses]
        self.latest, _, best = min(judged, key=lambda entry: entry[0].rank)
        if self.latest.is_broken or (self.latest is not SOUND and self.latest.rank >= self.verdict.rank):
            return
        distinct: dict[str, Alternative] = {}
        for verdict, text, found in judged:
            is_wanted = verdict == self.latest or (count > LONGEST_READ_LIST and not verdict.is_damaged)
            if is_wanted and text not in distinct and len(distinct) < count:
                distinct[text] = draft.restore(text, found)
        self.verdict, self.best, self.alternatives = self.latest, (draft, best), list(distinct.values())
        self.may_have_more = len(distinct) < count <= min(len(hypotheses), LONGEST_READ_LIST)

    def outcome(self) -> Outcome:
        if self.warnings is not None:
            return Outcome(self.alternatives, self.warnings)
        text = self.draft.sentence.text
        if self.verdict.is_damaged or not self.text:
            whole = 0, len(text)
            return Outcome([Alternative(text, [Piece(whole, whole)])], [warning("untranslated", text)])
        return Outcome(self.alternatives, [warning(flaw, text) for flaw in self.verdict.flaws])


def _judge(draft: Draft, hypothesis: Hypothesis) -> tuple[Verdict, str, Hypothesis]:
    polished = draft.polish(hypothesis)
    return check(draft, polished, hypothesis), polished, hypothesis
