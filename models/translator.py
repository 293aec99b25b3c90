"""The interface at which every kind of translation model meets the service and the command line."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

Span = tuple[int, int]  # start and end, in code points


class Direction(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


@dataclass(frozen=True, slots=True)
class SearchOptions:
    """All that can change a sentence's translation, apart from the model."""

    direction: Direction
    beam_size: int | None = None  # None is the model's default; the beam widens by itself to hold `n_best`
    n_best: int = 1
    scores: bool = False
    alignments: bool = False
    derivation: bool = False


@dataclass(frozen=True, slots=True)
class Alignment:
    """How much each word of a translation draws on each word of its source."""

    source_words: list[Span]
    target_words: list[Span]
    weights: list[list[float]]  # [target word][source word]; a row sums to 1


@dataclass(frozen=True, slots=True)
class PhraseStep:
    """One step of a phrase-based derivation."""

    source_span: Span
    target: str
    score: float


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """One translation of a sentence. What was not asked for, or what the model does not have, stays empty."""

    text: str
    score: float | None = None  # higher is better; from a model that can `score`, it is `Score.normalised`
    features: dict[str, float] = field(default_factory=dict)
    alignment: Alignment | None = None
    derivation: list[PhraseStep] | None = None
    cut_short: bool = False  # the search reached its length bound before the model ended the sentence
    lost: tuple[str, ...] = ()  # source text that the vocabulary cannot spell and that the translation does not carry


class Candidates(NamedTuple):
    """Translations of one source, to be scored. They may be empty or repeated."""

    source: str
    texts: Sequence[str]


class Score(NamedTuple):
    """A text's full-vocabulary log-probability. Both fields add up over sentences."""

    log_probability: float
    length: int  # target pieces, the end of the sentence included

    @property
    def normalised(self) -> float:
        return self.log_probability / self.length


class Translator(Protocol):
    """Several threads may call one at once."""

    def translate(self, sentences: Sequence[str], options: SearchOptions) -> list[list[Hypothesis]]:
        """For each sentence, in order, from 1 to `options.n_best` distinct translations, best first."""

    def score(self, segments: Sequence[Candidates], direction: Direction) -> list[list[Score]]:
        """One score for each text of each segment, in order. A model that cannot score raises `Unsupported`."""
