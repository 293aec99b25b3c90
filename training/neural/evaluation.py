"""Measuring a network on pairs that it was not trained on."""

from collections.abc import Sequence

import torch
from sacrebleu.metrics.bleu import BLEU

from models.neural.network import Network
from models.neural.translator import MAX_SOURCE_PIECES, NeuralTranslator
from models.translator import Direction, SearchOptions
from training.corpus.files import Pair
from training.corpus.languages import bleu_tokeniser
from training.neural.batches import cut_into_batches, encode
from training.neural.loss import Objective, count_pieces
from training.neural.pieces import Vocabularies
from training.neural.recipe import Recipe


class Examiner:
    """`network` is on `device`, and is left in evaluation mode. Pairs are given in the first of `directions`."""

    def __init__(
        self, network: Network, vocabularies: Vocabularies, directions: Sequence[Direction], device: torch.device
    ) -> None:
        self.network, self.vocabularies, self.directions = network.eval(), vocabularies, directions
        self._translator = NeuralTranslator([network], *vocabularies, device=device)

    def bleu(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Greedy sacreBLEU, by direction."""
        scores = {}
        for direction, oriented in self._oriented(pairs):
            sources, references = zip(*oriented, strict=True)
            metric = BLEU(force=True, tokenize=bleu_tokeniser(direction.target))
            scores[str(direction)] = metric.corpus_score(self._translate(sources, direction), [references]).score
        return scores

    @torch.no_grad()
    def loss(self, pairs: Sequence[Pair], recipe: Recipe) -> float:
        """In nats for each piece."""
        examples = [e for direction, some in self._oriented(pairs) for e in encode(some, direction, self.vocabularies)]
        objective = Objective(self.network, smoothing=0)
        return sum(float(objective(batch)) for batch in cut_into_batches(examples, recipe)) / count_pieces(examples)

    def _oriented(self, pairs: Sequence[Pair]) -> list[tuple[Direction, Sequence[Pair]]]:
        return list(zip(self.directions, (pairs, [(target, source) for source, target in pairs]), strict=False))

    def _translate(self, sources: Sequence[str], direction: Direction) -> list[str]:
        """A source past the translator's limit counts as translated to nothing, rather than ending a long run."""
        fitting = [text for text in sources if len(self.vocabularies.source.encode(text)) <= MAX_SOURCE_PIECES]
        found = dict(zip(fitting, self._translator.translate(fitting, SearchOptions(direction, 1)), strict=True))
        return [found[text][0].text if text in found else "" for text in sources]
