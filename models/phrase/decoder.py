"""One sentence in, its best translations out: options, then search, then derivations."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Ints
from models.errors import LimitExceeded
from models.phrase.derivations import Derivations, best_derivations
from models.phrase.options import COPY, Options, collect_options
from models.phrase.search import Limits, search
from models.phrase.surface import PlainText, Source, Surface, TokenisedText
from models.phrase.system import PhraseSystem
from models.translator import Direction, Span

_MAX_WORDS, _MAX_ARCS = 100_000, 20_000_000  # either takes about a gigabyte
_EXTENSIONS_PER_HYPOTHESIS = 8
_N_BEST_PER_HYPOTHESIS = 10  # a lattice holds far more translations than a stack holds hypotheses


class Step(NamedTuple):
    source_words: list[Span]
    target: str  # tokens, with spaces between them
    score: float


@dataclass(frozen=True)
class NBest:
    """Distinct translations, best first."""

    source: Source
    texts: list[str]
    features: Doubles  # [N, F]
    _chosen: list[int]  # each text's derivation
    _derivations: Derivations
    _options: Options
    _phrases: dict[int, str]

    def steps(self, rank: int) -> list[Step]:
        start, end = self._derivations.options.offsets[self._chosen[rank] :][:2]
        options, scores = self._derivations.options.words[start:end], self._derivations.step_scores[start:end]
        spans = self._options.records[options][["start", "end"]].tolist()
        return [
            Step([(token.start, token.end) for token in self.source.tokens[first:last]], self._phrases[option], score)
            for option, (first, last), score in zip(options.tolist(), spans, scores.tolist(), strict=True)
        ]


class Decoder:
    """Keeps nothing between calls, so threads may share it."""

    def __init__(self, system: PhraseSystem, direction: Direction) -> None:
        self.system = system
        self._source_ids = {word: index for index, word in enumerate(system.source_words)}
        self.surface: Surface = TokenisedText()
        if system.settings.text == "plain":
            self.surface = PlainText(direction.source, self._source_ids)
        elif system.settings.text == "moses":
            from models.phrase.moses_text import MosesText  # sacremoses is slow to import

            self.surface = MosesText(direction, self._source_ids)

    @cached_property
    def _target_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.system.target_words)}

    def number(self, source: Source) -> Ints:
        """A ⟦0⟧ stands for protected text, so it is unknown even if the corpus had one."""
        forms = (token.form for token in source.tokens)
        return np.array([-1 if "⟦" in form else self._source_ids.get(form, -1) for form in forms], np.int32)

    def decode(self, source: Source, weights: Doubles, n_best: int = 1, beam_size: int | None = None) -> NBest:
        """`source` has at least one token."""
        settings, table, lm = self.system.settings, self.system.table, self.system.language_model
        limits = self._limits(len(source.tokens), n_best, beam_size)
        words, copies = self.number(source), self._number_copies(source)
        options = collect_options(table, lm, weights, words, copies, settings.max_phrase_length, settings.table_limit)
        lattice = search(options, lm, weights, limits)
        # Different tokens can be written alike, so it may take more than n derivations to get n texts.
        for wanted in (n_best + n_best // 8, 2 * n_best, 8 * n_best):
            derivations = best_derivations(lattice, options, table, wanted)
            result = self._write(source, options, derivations, n_best)
            if len(result.texts) == n_best or len(derivations.features) < wanted:
                break
        return result

    def _limits(self, length: int, n_best: int, beam_size: int | None) -> Limits:
        settings = self.system.settings
        stack_size = max(beam_size or settings.beam_size, n_best // _N_BEST_PER_HYPOTHESIS)
        extensions = max(_EXTENSIONS_PER_HYPOTHESIS * stack_size, min(2 * n_best, 1000))
        longest = min(_MAX_WORDS, _MAX_ARCS // (extensions if n_best > 1 else stack_size))
        if length > longest:
            raise LimitExceeded(f"a sentence has {length:,} words; with this beam and n-best, the limit is {longest:,}")
        return Limits(settings.distortion_limit, stack_size, extensions, keep_rivals=n_best > 1)

    def _number_copies(self, source: Source) -> Ints:
        """Words that the target language has never seen get ids of their own, past the end of its vocabulary."""
        known, strangers = self._target_ids, dict[str, int]()
        ids = (
            known[copy] if copy in known else strangers.setdefault(copy, len(known) + len(strangers))
            for copy in source.copies
        )
        return np.fromiter(ids, np.int32)

    def _write(self, source: Source, options: Options, derivations: Derivations, n_best: int) -> NBest:
        steps = derivations.options.words.tolist()
        phrases = {option: self._spell(source, options, option) for option in set(steps)}
        spelt = [phrases[option] for option in steps]
        texts: dict[str, int] = {}
        for index, (start, end) in enumerate(pairwise(derivations.options.offsets.tolist())):
            texts.setdefault(self.surface.write(" ".join(filter(None, spelt[start:end])), source), index)
            if len(texts) == n_best:
                break
        chosen = list(texts.values())
        return NBest(source, list(texts), derivations.features[chosen], chosen, derivations, options, phrases)

    def _spell(self, source: Source, options: Options, option: int) -> str:
        if options.records["pair"][option] == COPY:
            return source.copies[int(options.records["start"][option])]
        return options.targets.spell(option, self.system.target_words)
