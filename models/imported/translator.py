"""The translator interface over CTranslate2."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from models.alignment import align_words
from models.errors import LimitExceeded
from models.imported.pieces import END, UNKNOWN, Pieces, spans_of, spell
from models.imported.settings import ImportedSettings
from models.imported.spelling import FLATTENED, Unspelled, find_unspelled, restore
from models.translator import Candidates, Direction, Hypothesis, Score, SearchOptions

if TYPE_CHECKING:
    import ctranslate2

# Source pieces times beams. Every step repacks the weights, so a batch of the engine must not be split for a remainder.
SEARCH_BATCH_PIECES = 8192
SCORING_BATCH_PIECES = 512  # scoring holds a row of logits for every piece


@dataclass(frozen=True, slots=True)
class _Source:
    text: str
    pieces: list[str]  # as many as the network has positions for
    is_whole: bool
    unspelled: list[Unspelled]


class ImportedTranslator:
    def __init__(
        self, network: "ctranslate2.Translator", source: Pieces, target: Pieces, settings: ImportedSettings
    ) -> None:
        self._network = network
        self._source = source
        self._target = target
        self._prompts = settings.prompts
        self._max_pieces = settings.max_pieces

    def translate(self, sentences: Sequence[str], options: SearchOptions) -> list[list[Hypothesis]]:
        prompt = self._prompts[str(options.direction)]
        sources = [self._read(sentence, room=self._max_pieces - len(prompt) - 1) for sentence in sentences]
        beam_size = max(options.beam_size or 1, options.n_best)
        results = iter(
            self._network.translate_batch(
                [[*prompt, *source.pieces, END] for source in sources if source.pieces],
                beam_size=beam_size,
                num_hypotheses=options.n_best,
                max_batch_size=max(SEARCH_BATCH_PIECES // beam_size, 1),
                batch_type="tokens",
                max_input_length=0,
                max_decoding_length=max(map(self._length_bound, sources), default=1),
                return_end_token=True,
                return_attention=options.alignments,
            )
        )
        translations = [
            self._hypotheses(source, next(results), options) if source.pieces else [Hypothesis("")]
            for source in sources
        ]
        return self._ranked_by_score(sources, translations, prompt) if options.scores else translations

    def score(self, segments: Sequence[Candidates], direction: Direction) -> list[list[Score]]:
        prompt = self._prompts[str(direction)]
        sources = [self._source.encode(segment.source) for segment in segments]
        targets = [[self._target.encode(text) for text in segment.texts] for segment in segments]
        lengths = [len(prompt) + len(pieces) for pieces in sources] + [len(one) for some in targets for one in some]
        if (longest := max(lengths, default=0) + 1) > self._max_pieces:
            raise LimitExceeded(f"a text to score has {longest} pieces; this model accepts {self._max_pieces}")
        return self._score_pieces(sources, targets, prompt)

    def _read(self, text: str, room: int) -> _Source:
        pieces = self._source.encode(text)
        kept, unspelled = pieces[:room], []
        if UNKNOWN in kept or FLATTENED.search(text):
            unspelled = find_unspelled(text, spell(kept), self._source.spans(text)[:room])
        return _Source(text, kept, len(pieces) <= room, unspelled)

    def _length_bound(self, source: _Source) -> int:
        return min(3 * len(source.pieces) + 16, self._max_pieces)

    def _hypotheses(
        self, source: _Source, result: "ctranslate2.TranslationResult", options: SearchOptions
    ) -> list[Hypothesis]:
        distinct: dict[str, Hypothesis] = {}
        for rank, pieces in enumerate(result.hypotheses):
            pieces = pieces[: self._length_bound(source)]  # CTranslate2 knows only the bound of the whole batch
            ended = pieces[-1] == END
            parts, lost = restore(spell(pieces[:-1] if ended else pieces), source.unspelled, options.direction.target)
            parts = _strip(parts)
            text, alignment = "".join(parts), None
            if options.alignments:
                skipped, length = len(self._prompts[str(options.direction)]), len(source.pieces)
                attention = np.array(result.attention[rank], np.float32)
                attention = attention[: len(parts), skipped : skipped + length]  # [T, S]
                source_spans = self._source.spans(source.text)[:length]
                alignment = align_words(source.text, text, source_spans, spans_of(parts), attention)
            hypothesis = Hypothesis(text, alignment=alignment, cut_short=not (ended and source.is_whole), lost=lost)
            distinct.setdefault(text, hypothesis)
        return list(distinct.values())

    def _ranked_by_score(
        self, sources: list[_Source], translations: list[list[Hypothesis]], prompt: list[str]
    ) -> list[list[Hypothesis]]:
        """Score the texts as rescoring would: the search may have cut the same text into other pieces."""
        targets = [[self._target.encode(one.text)[: self._max_pieces - 1] for one in some] for some in translations]
        scores = self._score_pieces([source.pieces for source in sources], targets, prompt)
        ranked = []
        for hypotheses, their_scores in zip(translations, scores, strict=True):
            pairs = sorted(zip(hypotheses, their_scores, strict=True), key=lambda pair: -pair[1].normalised)
            ranked.append([replace(hypothesis, score=score.normalised) for hypothesis, score in pairs])
        return ranked

    def _score_pieces(
        self, sources: list[list[str]], targets: list[list[list[str]]], prompt: list[str]
    ) -> list[list[Score]]:
        inputs = [(*prompt, *pieces, END) for pieces in sources]
        pairs = [[(source, tuple(one)) for one in some] for source, some in zip(inputs, targets, strict=True)]
        distinct = list(dict.fromkeys(pair for some in pairs for pair in some))
        results = self._network.score_batch(
            [source for source, _ in distinct],
            [target for _, target in distinct],
            max_batch_size=SCORING_BATCH_PIECES,
            batch_type="tokens",
            max_input_length=0,
        )
        scores = {
            pair: Score(sum(result.log_probs), len(result.log_probs))
            for pair, result in zip(distinct, results, strict=True)
        }
        return [[scores[pair] for pair in some] for some in pairs]


def _strip(parts: list[str]) -> list[str]:
    """Take the white space off a text's ends, and keep one part for each piece."""
    for indices, strip in ((range(len(parts)), str.lstrip), (reversed(range(len(parts))), str.rstrip)):
        for index in indices:
            parts[index] = strip(parts[index])
            if parts[index]:
                break
    return parts
