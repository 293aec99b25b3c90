"""BLEU and chrF by sacreBLEU, in two steps: segments' statistics, which add up, and the scores of their sum."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, Field

if TYPE_CHECKING:
    from sacrebleu import BLEU, CHRF
    from sacrebleu.metrics.base import Metric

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
    sentence_score: float | None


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
    start = size = 0
    for end, segment in enumerate(segments, 1):
        size += segment.characters + 20
        if size >= _SLICE_CHARACTERS or end == len(segments):
            yield segments[start:end]
            start, size = end, 0


def measure(segments: Sequence[Segment], options: BleuOptions) -> list[Statistics]:
    from sacrebleu.tokenizers.tokenizer_base import BaseTokenizer

    bleu, chrf = _metrics(options)
    sentence_bleu, _ = _metrics(options, effective_order=True)
    measured = []
    for hypothesis, references, baseline in segments:
        row = _row(bleu, hypothesis, references)
        measured.append(
            Statistics(
                row,
                _row(chrf, hypothesis, references) if options.chrf else [],
                [] if baseline is None else _row(bleu, baseline, references),
                len(references),
                _score(sentence_bleu, row) if options.sentence_scores else None,
            )
        )
    for tokenizer in BaseTokenizer.__subclasses__():  # they would keep 65,536 of users' texts, of any length
        getattr(tokenizer.__call__, "cache_clear", lambda: None)()
    return measured


def report(measured: Sequence[Statistics], options: BleuOptions) -> BleuReport:
    bleu, chrf = _metrics(options)
    counts = {each.references for each in measured}
    bleu.num_refs = chrf.num_refs = counts.pop() if len(counts) == 1 else -1  # which a signature shows as "var"
    total = bleu._compute_score_from_stats(_sum([each.bleu for each in measured]))
    result = BleuReport(
        score=total.score,
        precisions=total.precisions,
        matches=total.counts,
        totals=total.totals,
        brevity_penalty=total.bp,
        hypothesis_length=total.sys_len,
        reference_length=total.ref_len,
        signature=str(bleu.get_signature()),
    )
    if options.sentence_scores:
        result.sentence_scores = [each.sentence_score or 0.0 for each in measured]
    if options.chrf:
        result.chrf = Chrf(
            score=_score(chrf, _sum([each.chrf for each in measured])), signature=str(chrf.get_signature())
        )
    if measured[0].baseline:
        result.comparison = _compare(bleu, measured, total.score)
    return result


def _compare(bleu: "BLEU", measured: Sequence[Statistics], score: float) -> Comparison:
    """sacreBLEU's test, but one resample at a time (it holds all, 40 kB a segment), and with ties counted: it finds
    a system significantly different from itself."""
    import numpy as np

    rows = np.array([each.bleu + each.baseline for each in measured], np.float64)  # [segment, 2 x statistic]
    baseline_score = _score(bleu, _sum([each.baseline for each in measured]))
    random = np.random.default_rng(_SEED)
    gaps = np.empty(_RESAMPLES)
    for sample in range(_RESAMPLES):
        drawn = np.bincount(random.choice(len(rows), len(rows)), minlength=len(rows))
        ours, theirs = (drawn @ rows).astype(int).reshape(2, -1).tolist()
        gaps[sample] = abs(_score(bleu, ours) - _score(bleu, theirs))
    as_large = int((gaps - gaps.mean() >= abs(score - baseline_score)).sum())
    return Comparison(
        baseline_score=baseline_score,
        difference=score - baseline_score,
        p_value=(as_large + 1) / (_RESAMPLES + 1),
        resamples=_RESAMPLES,
    )


def _metrics(options: BleuOptions, effective_order: bool = False) -> tuple["BLEU", "CHRF"]:
    from sacrebleu import BLEU, CHRF  # only where the work is done, which is not the front process

    bleu = BLEU(lowercase=options.lowercase, tokenize=options.tokenize, force=True, effective_order=effective_order)
    return bleu, CHRF(lowercase=options.lowercase)


def _row(metric: "Metric", hypothesis: str, references: Sequence[str]) -> Row:
    row: Row = metric._extract_corpus_statistics([hypothesis], [[reference] for reference in references])[0]
    return row


def _score(metric: "Metric", row: Row) -> float:
    return float(metric._compute_score_from_stats(row).score)


def _sum(rows: Sequence[Row]) -> Row:
    return [sum(column) for column in zip(*rows, strict=True)]
