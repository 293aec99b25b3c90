"""BLEU by sacreBLEU, and chrF, in two steps: segments' statistics, which add up, and the scores of their sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, Field

from service import chrf
from service.batching import in_batches

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric
    from sacrebleu.metrics.bleu import BLEUScore

Tokenizer = Literal["13a", "intl", "zh", "char", "none"]  # sacreBLEU's others download a model or a dictionary
Row = list[int]

_SLICE_CHARACTERS = 100_000  # under a second's work
_RESAMPLES, _SEED = 1000, 12345  # sacreBLEU's


@dataclass(frozen=True)
class BleuOptions:
    tokenize: Tokenizer = "13a"
    lowercase: bool = False
    chrf: bool = False
    sentence_scores: bool = False


class Segment(NamedTuple):
    hypothesis: str
    references: Sequence[str]
    baseline: str | None = None  # another system's translation

    @property
    def characters(self) -> int:
        return len(self.hypothesis) + sum(map(len, self.references)) + len(self.baseline or "")


class Statistics(NamedTuple):
    """Of one segment. Those that were not asked for are empty."""

    bleu: Row
    chrf: Row
    baseline: Row
    references: int
    sentence_score: float


class Chrf(BaseModel):
    score: float
    signature: str


class Comparison(BaseModel):
    """A paired bootstrap test (Koehn, 2004) of the hypotheses' BLEU against the baselines'."""

    baseline_score: float
    difference: float
    p_value: float = Field(description="The chance of so large a difference between systems that are equally good.")
    resamples: int


class BleuReport(BaseModel):
    score: float = Field(description="From 0 to 100.")
    precisions: list[float] = Field(description="Of 1- to 4-grams, in percent. One with no match is smoothed.")
    matches: list[int]
    totals: list[int]
    brevity_penalty: float
    hypothesis_length: int
    reference_length: int
    signature: str
    sentence_scores: list[float] | None = None
    chrf: Chrf | None = None
    comparison: Comparison | None = None


def slices(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    return in_batches(segments, lambda segment: segment.characters + 20, _SLICE_CHARACTERS)


def measure(segments: Sequence[Segment], options: BleuOptions) -> list[Statistics]:
    from sacrebleu import BLEU  # only where the work is done, which is not the front process
    from sacrebleu.tokenizers.tokenizer_base import BaseTokenizer

    bleu = BLEU(lowercase=options.lowercase, tokenize=options.tokenize, effective_order=True)
    measured = []
    for hypothesis, references, baseline in segments:
        sentence = bleu.sentence_score(hypothesis, references)
        measured.append(
            Statistics(
                _row(sentence),
                chrf.measure(hypothesis, references, options.lowercase) if options.chrf else [],
                [] if baseline is None else _row(bleu.sentence_score(baseline, references)),
                len(references),
                sentence.score,
            )
        )
    for tokenizer in BaseTokenizer.__subclasses__():  # they would keep 65,536 of users' texts, of any length
        getattr(tokenizer.__call__, "cache_clear", lambda: None)()
    return measured


def report(measured: Sequence[Statistics], options: BleuOptions) -> BleuReport:
    from sacrebleu import BLEU, CHRF

    def signature(metric: "Metric") -> str:
        counts = {each.references for each in measured}
        metric.num_refs = counts.pop() if len(counts) == 1 else -1  # which it shows as "var"
        return str(metric.get_signature())

    total = _bleu(_sum([each.bleu for each in measured]))
    result = BleuReport(
        score=total.score,
        precisions=total.precisions,
        matches=total.counts,
        totals=total.totals,
        brevity_penalty=total.bp,
        hypothesis_length=total.sys_len,
        reference_length=total.ref_len,
        signature=signature(BLEU(lowercase=options.lowercase, tokenize=options.tokenize)),
    )
    if options.sentence_scores:
        result.sentence_scores = [each.sentence_score for each in measured]
    if options.chrf:
        score = chrf.score(_sum([each.chrf for each in measured]))
        result.chrf = Chrf(score=score, signature=signature(CHRF(lowercase=options.lowercase)))
    if measured[0].baseline:
        result.comparison = _compare(measured, total.score)
    return result


def _compare(measured: Sequence[Statistics], score: float) -> Comparison:
    """sacreBLEU's test, but one resample at a time (it holds all, 40 kB a segment), and with ties counted: it finds
    a system significantly different from itself."""
    import numpy as np

    rows = np.array([each.bleu + each.baseline for each in measured], np.float64)  # [segment, 2 x statistic]
    baseline_score = _bleu(_sum([each.baseline for each in measured])).score
    random = np.random.default_rng(_SEED)
    gaps = np.empty(_RESAMPLES)
    for sample in range(_RESAMPLES):
        drawn = np.bincount(random.choice(len(rows), len(rows)), minlength=len(rows))
        ours, theirs = (drawn @ rows).astype(int).reshape(2, -1).tolist()
        gaps[sample] = abs(_bleu(ours).score - _bleu(theirs).score)
    as_large = int((gaps - gaps.mean() >= abs(score - baseline_score)).sum())
    return Comparison(
        baseline_score=baseline_score,
        difference=score - baseline_score,
        p_value=(as_large + 1) / (_RESAMPLES + 1),
        resamples=_RESAMPLES,
    )


def _row(score: "BLEUScore") -> Row:
    return [score.sys_len, score.ref_len, *score.counts, *score.totals]


def _bleu(row: Row) -> "BLEUScore":
    from sacrebleu import BLEU

    return BLEU.compute_bleu(row[2:6], row[6:], sys_len=row[0], ref_len=row[1], smooth_method="exp")


def _sum(rows: Sequence[Row]) -> Row:
    return [sum(column) for column in zip(*rows, strict=True)]
