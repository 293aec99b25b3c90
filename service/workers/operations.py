"""The three things that a worker does with a batch, and how it loads any kind of model."""

import importlib
from collections.abc import Callable, Sequence

from models.artifact import Artifact
from models.loading import load_translator
from models.runtime import Runtime
from models.translator import Candidates, Direction, Hypothesis, Score, SearchOptions, Translator


def load_model(artifacts: Sequence[Artifact], runtime: Runtime) -> object:
    if [artifact.manifest.kind for artifact in artifacts] == ["forest"]:
        return importlib.import_module("models.forest.loading").load(artifacts[0])  # on use: it imports numba
    return load_translator(artifacts, runtime)


def translate(model: Translator, sentences: list[str], options: SearchOptions) -> list[list[Hypothesis]]:
    return model.translate(sentences, options)


def score(model: Translator, segments: list[Candidates], direction: Direction) -> list[list[Score]]:
    return model.score(segments, direction)


def call(model: object, calls: list[tuple[object, ...]], function: Callable[..., object]) -> list[object]:
    return [function(*arguments) if model is None else function(model, *arguments) for arguments in calls]
