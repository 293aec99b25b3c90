"""A translation as JSON, for /v1/translate and for `passeur translate --json`."""

from collections.abc import Sequence
from typing import NotRequired

from typing_extensions import TypedDict

from models.translator import Span
from service.text.job import Job
from service.text.results import Alternative, NoticeCode, Translation


class Word(TypedDict):
    """Offsets count code points in the whole text."""

    text: str
    start: int
    end: int


class SentenceAlignment(TypedDict):
    """`weights[t][s]` is how much target word t draws on source word s. A row sums to 1."""

    source: list[Word]
    target: list[Word]
    weights: list[list[float]]


class DerivationStep(TypedDict):
    source: Word
    target: str
    score: float


class ScoredText(TypedDict):
    text: str
    score: float
    features: NotRequired[dict[str, float]]


class TranslationWarning(TypedDict):
    code: NoticeCode
    message: str


class DetectedLanguage(TypedDict):
    language: str
    confidence: float


class TranslatedText(TypedDict):
    """Only `text` is always there. `alternatives` is the n-best list, which begins with `text`."""

    text: str
    warnings: NotRequired[list[TranslationWarning]]
    cut_short: NotRequired[bool]
    detected: NotRequired[DetectedLanguage]
    via: NotRequired[str]
    score: NotRequired[float]
    alternatives: NotRequired[list[ScoredText]]
    alignments: NotRequired[list[SentenceAlignment]]
    derivation: NotRequired[list[DerivationStep]]


def describe(source: str, translation: Translation, job: Job) -> TranslatedText:
    entry: TranslatedText = {"text": translation.text}
    if translation.warnings:
        entry["warnings"] = [{"code": code, "message": message} for code, message in translation.warnings]
        entry["cut_short"] = translation.cut_short
    if translation.confidence is not None:
        entry["detected"] = {"language": translation.source, "confidence": translation.confidence}
    if translation.via:
        entry["via"] = translation.via
    if job.is_scored:
        entry["score"] = translation.score or 0.0
        entry["alternatives"] = list(map(_scored, translation.alternatives))
    if job.alignments:
        entry["alignments"] = [
            {
                "source": _words(source, alignment.source_words),
                "target": _words(translation.text, alignment.target_words),
                "weights": alignment.weights,
            }
            for alignment in translation.alignments()
        ]
    if job.derivation:
        entry["derivation"] = [
            {"source": _words(source, [step.source_span])[0], "target": step.target, "score": step.score}
            for step in translation.derivation()
        ]
    return entry


def _scored(alternative: Alternative) -> ScoredText:
    entry: ScoredText = {"text": alternative.text, "score": alternative.score or 0.0}
    if alternative.features:
        entry["features"] = dict(alternative.features)
    return entry


def _words(text: str, spans: Sequence[Span]) -> list[Word]:
    return [{"text": text[start:end], "start": start, "end": end} for start, end in spans]
