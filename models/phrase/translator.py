"""The phrase decoder behind the interface that every model shares."""

from collections.abc import Sequence

from models.errors import LimitExceeded, Unsupported
from models.phrase.decoder import Decoder, Step
from models.phrase.lookup import PhraseTranslation
from models.phrase.table import look_up
from models.translator import Alignment, Candidates, Direction, Hypothesis, PhraseStep, Score, SearchOptions, Span

_MAX_ALIGNED_WORDS = 2000  # their matrix grows with the square of the length


class PhraseTranslator:
    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self._names = decoder.system.settings.feature_names
        self._weights = decoder.system.settings.weight_vector

    def translate(self, sentences: Sequence[str], options: SearchOptions) -> list[list[Hypothesis]]:
        return [self._translate(sentence, options) for sentence in sentences]

    def score(self, segments: Sequence[Candidates], direction: Direction) -> list[list[Score]]:
        raise Unsupported("a phrase-based model cannot score given translations: choose a neural model")

    def look_up(self, phrase: str) -> list[PhraseTranslation]:
        """The table's translations of exactly this phrase, best first."""
        system, surface = self.decoder.system, self.decoder.surface
        names = self._names[-system.table.scores.shape[1] :]
        return [
            PhraseTranslation(
                surface.write_phrase(system.table.targets.spell(pair, system.target_words)),
                dict(zip(names, system.table.scores[pair].tolist(), strict=True)),
            )
            for pair in range(*look_up(system.table, self.decoder.number(surface.read(phrase))))
        ]

    def _translate(self, sentence: str, options: SearchOptions) -> list[Hypothesis]:
        source = self.decoder.surface.read(sentence)
        if not source.tokens:
            alignment = Alignment([], [], []) if options.alignments else None
            return [Hypothesis("", 0.0, dict.fromkeys(self._names, 0.0), alignment, [] if options.derivation else None)]
        if options.alignments and len(source.tokens) > _MAX_ALIGNED_WORDS:
            raise LimitExceeded(f"a sentence has {len(source.tokens):,} words; alignments allow {_MAX_ALIGNED_WORDS:,}")
        found = self.decoder.decode(source, self._weights, options.n_best, options.beam_size)
        scores = (found.features * self._weights).sum(axis=1).tolist()
        return [
            Hypothesis(
                text,
                score,
                dict(zip(self._names, features, strict=True)),
                self._align(text, found.steps(rank)) if options.alignments else None,
                [self._publish(step) for step in found.steps(rank)] if options.derivation else None,
            )
            for rank, (text, score, features) in enumerate(
                zip(found.texts, scores, found.features.tolist(), strict=True)
            )
        ]

    def _publish(self, step: Step) -> PhraseStep:
        span = step.source_words[0][0], step.source_words[-1][1]
        return PhraseStep(span, self.decoder.surface.write_phrase(step.target), step.score)

    def _align(self, text: str, steps: list[Step]) -> Alignment:
        """Each word of a phrase draws evenly on the words of its source phrase."""
        source_words = sorted(word for step in steps for word in step.source_words)
        target_words: list[Span] = []
        weights = []
        for step in steps:
            row = [(word in step.source_words) / len(step.source_words) for word in source_words]
            for token in filter(None, step.target.split(" ")):
                written, start = self.decoder.surface.write_phrase(token), target_words[-1][1] if target_words else 0
                start += text.startswith(" ", start)
                is_as_written = text[start : start + len(written)].lower() == written.lower()
                target_words.append((start, start + len(written if is_as_written else written.upper())))  # ß, SS
                weights.append(row)
        return Alignment(source_words, target_words, weights)
