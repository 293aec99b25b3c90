"""Networks as a `Translator`: text to pieces, batches by length, search or scoring, pieces to text."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

import torch

from models.alignment import align_words
from models.errors import LimitExceeded, Unsupported
from models.neural.attention_weights import attention_weights
from models.neural.batch import Batch
from models.neural.budget import CPU_BUDGET, GPU_BUDGET, Item, Result, Work
from models.neural.decoder import Decoder, Ensemble
from models.neural.graphs import FixedShapeRunner
from models.neural.network import Network, State
from models.neural.scoring import score_candidates
from models.neural.search import Path, Runner, beam_search, run_eagerly
from models.neural.vocabulary import Vocabulary
from models.translator import Candidates, Direction, Hypothesis, Score, SearchOptions

MAX_SOURCE_PIECES = 1024


def max_output_length(source_pieces: int) -> int:
    return 2 * source_pieces + 9


class NeuralTranslator:
    """`networks` are in evaluation mode and on `device`; several are an ensemble."""

    def __init__(
        self,
        networks: Sequence[Network],
        source_vocabulary: Vocabulary,
        target_vocabulary: Vocabulary,
        *,
        beam_size: int = 1,
        device: torch.device | str = "cpu",
        run: Runner = run_eagerly,
        shortcuts: Mapping[str, Decoder] | None = None,
    ) -> None:
        self.networks = networks
        self.decoder: Decoder = networks[0] if len(networks) == 1 else Ensemble(networks)
        self.source_vocabulary, self.target_vocabulary = source_vocabulary, target_vocabulary
        self.beam_size, self.device, self.run = beam_size, torch.device(device), run
        # A graph's buffers hold one batch at a time; on a CPU, calls share nothing that they change.
        self._turn = threading.Lock() if isinstance(run, FixedShapeRunner) else nullcontext()
        self.shortcuts = shortcuts or {}  # by target language
        self.budget = CPU_BUDGET if self.device.type == "cpu" else GPU_BUDGET

    def translate(self, sentences: Sequence[str], options: SearchOptions) -> list[list[Hypothesis]]:
        if options.alignments and all(network.aligner is None for network in self.networks):
            raise Unsupported("this model has no attention, so it gives no alignments")
        share = self.budget.overlapped_sentences
        if share is None or len(sentences) <= share:
            return self._translate(sentences, options)
        shares = [sentences[first : first + share] for first in range(0, len(sentences), share)]
        with ThreadPoolExecutor(2) as threads:
            return list(chain.from_iterable(threads.map(partial(self._translate, options=options), shares)))

    def _translate(self, sentences: Sequence[str], options: SearchOptions) -> list[list[Hypothesis]]:
        sources = [_encode(self.source_vocabulary, text, "sentence", MAX_SOURCE_PIECES) for text in sentences]
        if not (options.scores or options.alignments):
            return [self._distinct(paths)[: options.n_best] for paths in self.search(sources, options)]

        def translate_batch(places: Sequence[int]) -> list[list[Hypothesis]]:
            source = Batch.of([sources[place] for place in places], self.device)
            start = self.decoder.start(source)  # the search, the scores and the alignments share one encoding
            results = [self._distinct(paths)[: options.n_best] for paths in self._search(source, start, options)]
            if options.scores:
                results = self._with_scores(start, results, options.direction)
            if options.alignments:
                texts = [sentences[place] for place in places]
                results = self._with_alignments(texts, source, start, results, options.direction)
            return results

        return self._compute(translate_batch, range(len(sources)), *self._costs(sources, options))

    def search(self, sources: Sequence[list[int]], options: SearchOptions) -> list[list[Path]]:
        """From pieces to pieces."""

        def search_batch(batch: Sequence[list[int]]) -> list[list[Path]]:
            source = Batch.of(batch, self.device)
            return self._search(source, self.decoder.start(source), options)

        return self._compute(search_batch, sources, *self._costs(sources, options))

    def score(self, segments: Sequence[Candidates], direction: Direction) -> list[list[Score]]:
        encode_candidate = partial(
            _encode, self.target_vocabulary, what="candidate", limit=max_output_length(MAX_SOURCE_PIECES)
        )
        items = [
            (_encode(self.source_vocabulary, source, "sentence", MAX_SOURCE_PIECES), list(map(encode_candidate, texts)))
            for source, texts in segments
            if texts
        ]

        def score_batch(batch: Sequence[tuple[list[int], list[list[int]]]]) -> list[list[Score]]:
            sources, candidates = zip(*batch, strict=True)
            return self._score(self.decoder.start(Batch.of(sources, self.device)), candidates, direction)

        loads = [sum(map(len, group)) / self.budget.scored_pieces for _, group in items]
        scores = iter(self._compute(score_batch, items, [len(source) for source, _ in items], loads))
        return [next(scores) if texts else [] for _, texts in segments]

    def _beam_size(self, options: SearchOptions) -> int:
        return max(options.beam_size or self.beam_size, options.n_best)

    def _costs(self, sources: Sequence[list[int]], options: SearchOptions) -> tuple[list[int], list[float]]:
        return list(map(len, sources)), [self._beam_size(options) / self.budget.hypotheses] * len(sources)

    def _compute(
        self, work: Work[Item, Result], items: Sequence[Item], lengths: Sequence[int], loads: Sequence[float]
    ) -> list[Result]:
        def work_or_make_room(batch: Sequence[Item]) -> list[Result]:
            try:
                return work(batch)
            except torch.OutOfMemoryError:
                if isinstance(self.run, FixedShapeRunner):
                    self.run.recorded.clear()
                raise

        with self._turn, torch.inference_mode(), torch.cuda.device(self.device if self.device.type == "cuda" else -1):
            return self.budget.run(work_or_make_room, items, lengths, loads)

    def _search(self, source: Batch, start: State, options: SearchOptions) -> list[list[Path]]:
        beam_size = self._beam_size(options)
        return beam_search(
            self.shortcuts.get(options.direction.target, self.decoder),
            start,
            self.target_vocabulary.tag(options.direction.target),
            beam_size=beam_size,
            max_lengths=list(map(max_output_length, source.layout.lengths.tolist())),
            n_best=beam_size if options.n_best > 1 else 1,  # spares, as two paths may spell one text
            run=self.run,
        )

    def _score(self, start: State, candidates: Sequence[list[list[int]]], direction: Direction) -> list[list[Score]]:
        tag = self.target_vocabulary.tag(direction.target)
        totals = iter(score_candidates(self.decoder, start, tag, candidates, self.budget.logit_rows))
        return [[Score(next(totals), len(pieces)) for pieces in group] for group in candidates]

    def _distinct(self, paths: Sequence[Path]) -> list[Hypothesis]:
        by_text: dict[str, Hypothesis] = {}
        for path in paths:
            text = self.target_vocabulary.decode(path.pieces)
            by_text.setdefault(text, Hypothesis(text, cut_short=not path.ended))
        return list(by_text.values())

    def _with_scores(
        self, start: State, results: Sequence[list[Hypothesis]], direction: Direction
    ) -> list[list[Hypothesis]]:
        """The search's own scores belong to its pieces and may be approximate; those reported belong to the text."""
        candidates = [[self.target_vocabulary.encode(each.text) for each in found] for found in results]
        ranked = (
            sorted(zip(found, scores, strict=True), key=lambda pair: -pair[1].normalised)
            for found, scores in zip(results, self._score(start, candidates, direction), strict=True)
        )
        return [[replace(hypothesis, score=score.normalised) for hypothesis, score in pairs] for pairs in ranked]

    def _with_alignments(
        self, texts: Sequence[str], source: Batch, start: State, results: list[list[Hypothesis]], direction: Direction
    ) -> list[list[Hypothesis]]:
        network = next(network for network in self.networks if network.aligner is not None)
        if network is not self.decoder:  # one member aligns for an ensemble
            start = network.start(source)
        target, tag = self.target_vocabulary, self.target_vocabulary.tag(direction.target)
        source_spans = [self.source_vocabulary.spans(text) for text in texts]
        aligned: list[list[Hypothesis]] = [[] for _ in results]
        for same_rank in zip_longest(*results):  # a pass takes one translation of each sentence
            previous = Batch.of(
                [[tag, *target.encode(each.text if each else "")[:-1]] for each in same_rank], self.device
            )
            for place, weights in enumerate(attention_weights(network, start, previous)):
                if hypothesis := same_rank[place]:
                    spans, output = source_spans[place], hypothesis.text
                    alignment = align_words(
                        texts[place], output, spans, target.spans(output), weights[:-1, : len(spans)]
                    )
                    aligned[place].append(replace(hypothesis, alignment=alignment))
        return aligned


def _encode(vocabulary: Vocabulary, text: str, what: str, limit: int) -> list[int]:
    pieces = vocabulary.encode(text)
    if len(pieces) > limit:
        raise LimitExceeded(f"a {what} of {len(text):,} characters has {len(pieces):,} pieces; the limit is {limit:,}")
    return pieces
