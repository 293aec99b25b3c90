"""Fitting a forest to weighted frames."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Flags, Floats, Longs
from models.forest.layout import Layout
from models.forest.model import Forest
from models.forest.schema import Schema
from models.forest.trees import Trees, join
from training.forest.examples import make_examples
from training.forest.options import ForestOptions
from training.forest.tree import grow_tree


@dataclass(frozen=True)
class Pairs:
    """Encoded sequences of inputs and outputs, end to end."""

    inputs: Floats  # [N, C]
    targets: Floats  # [N, D], NaN where missing
    weights: Floats  # [N, D], 0 where missing
    lengths: Longs

    @classmethod
    def of(cls, inputs: Floats, targets: Floats, lengths: Longs) -> "Pairs":
        return cls(inputs, targets, (~np.isnan(targets)).astype(np.float32), lengths)

    def select(self, chosen: Flags) -> "Pairs":
        frames = np.repeat(chosen, self.lengths)
        return Pairs(self.inputs[frames], self.targets[frames], self.weights[frames], self.lengths[chosen])

    def repeated(self, times: int) -> "Pairs":
        inputs, targets, weights = (np.tile(array, (times, 1)) for array in (self.inputs, self.targets, self.weights))
        return Pairs(inputs, targets, weights, np.tile(self.lengths, times))


@dataclass(frozen=True)
class Fitter:
    schema: Schema
    options: ForestOptions
    threads: int = 1
    on_tree: Callable[[], object] = lambda: None

    def fit(self, pairs: Pairs, history: Floats | None = None) -> Forest:
        """A model with history also needs the predictions [N, D] that it is to take as its own past ones."""
        layout = Layout.of(pairs.lengths, self.schema.windows.margin)
        frames, targets, weights = map(layout.spread, (pairs.inputs, pairs.targets, pairs.weights))
        if history is not None:
            frames[layout.centres, len(self.schema.inputs) :] = history  # the margins stay gaps: nothing came before
        examples = make_examples(self.schema, frames, targets, weights, layout.centres)

        def grow(seed: int) -> Trees:
            tree = grow_tree(self.schema, examples, self.options, seed)
            self.on_tree()
            return tree

        seeds = np.random.SeedSequence(self.options.seed).generate_state(self.options.trees).tolist()
        with ThreadPoolExecutor(self.threads) as pool:
            trees = list(pool.map(grow, seeds))
        return Forest(self.schema, join(trees, [1] * len(trees)))

    def with_part_of_trees(self, parts: int, part: int) -> "Fitter":
        """For one of several forests that together cost as much as one. A part of a forest is still a forest."""
        trees = max(min(2, self.options.trees), self.options.trees // parts)
        return replace(self, options=self.options.model_copy(update={"trees": trees, "seed": self.options.seed + part}))
