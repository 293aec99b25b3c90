"""What the pipeline gives back. Offsets count code points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from models.translator import Alignment, PhraseStep, Span

NoticeCode = Literal[
    "magnitude", "garbled", "repetition", "omission", "in_parts", "cut_short", "markup", "untranslated", "language"
]


_WARNINGS: dict[NoticeCode, str] = {
    "cut_short": "the translation of '{}' was cut short",
    "garbled": "the translation of '{}' has a character that the model could not write",
    "in_parts": "'{}' was translated in parts, so as to keep its names, numbers or code; check its grammar",
    "magnitude": "the translation of '{}' seems to add or drop a word such as million; check its amounts",
    "omission": "the translation of '{}' seems to leave something out",
    "repetition": "the translation of '{}' seems to repeat or add words",
    "untranslated": "the model gave nothing usable for '{}', which is left as it was",
}


class Notice(NamedTuple):
    """A warning about something that could not be put right."""

    code: NoticeCode
    message: str


def warning(code: NoticeCode, sentence: str) -> Notice:
    excerpt = sentence if len(sentence) <= 60 else sentence[:59] + "…"
    return Notice(code, _WARNINGS[code].format(excerpt.encode(errors="replace").decode()))


class Piece(NamedTuple):
    """A sentence's place in a text and in its translation. The offsets in its details are from those places."""

    source: Span
    target: Span
    alignment: Alignment | None = None
    derivation: Sequence[PhraseStep] | None = None


@dataclass(slots=True)
class Alternative:
    """One translation of a whole text."""

    text: str
    pieces: Sequence[Piece] = ()
    score: float | None = None
    features: Mapping[str, float] = field(default_factory=dict)


@dataclass(slots=True)
class Translation:
    alternatives: list[Alternative]  # best first; never empty
    warnings: list[Notice]
    source: str
    model: str  # "a+b" for an ensemble, "a>b" through a third language, "" if none was needed
    via: str | None = None  # that third language
    confidence: float | None = None  # from 0 to 1, if `source` was detected

    @property
    def text(self) -> str:
        return self.alternatives[0].text

    @property
    def score(self) -> float | None:
        return self.alternatives[0].score

    @property
    def cut_short(self) -> bool:
        return any(warning.code == "cut_short" for warning in self.warnings)

    def alignments(self) -> list[Alignment]:
        """One for each sentence, with offsets in the whole texts."""
        return [
            Alignment(_moved(found.source_words, source), _moved(found.target_words, target), found.weights)
            for source, target, found, _ in self.alternatives[0].pieces
            if found
        ]

    def derivation(self) -> list[PhraseStep]:
        """The steps of all sentences, with offsets in the whole source."""
        return [
            PhraseStep(_moved([step.source_span], piece.source)[0], step.target, step.score)
            for piece in self.alternatives[0].pieces
            for step in piece.derivation or ()
        ]


class Part(NamedTuple):
    """A stretch of a streamed translation. Those of one `item`, joined, are its translation."""

    item: int
    translation: Translation
    done: int  # characters of the source, in all items
    total: int


def _moved(spans: Sequence[Span], origin: Span) -> list[Span]:
    return [(origin[0] + start, origin[0] + end) for start, end in spans]
