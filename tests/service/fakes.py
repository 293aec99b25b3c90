"""Stand-ins for models, light enough for a worker process to import in a moment."""

import os
import signal
import time

from models.artifact import Artifact, Manifest, write_artifact
from models.errors import InvalidInput
from models.runtime import Runtime
from models.translator import Direction, Hypothesis, Score
from service.workers.operations import load_model

EN_FR = Direction("en", "fr")


class FakeTranslator:
    """Upper-cases. A sentence that holds one of the words in `_obey` misbehaves as the word says."""

    def __init__(self, signature=""):
        self.signature = signature

    def translate(self, sentences, options):
        for sentence in sentences:
            _obey(sentence)
        where = {"pid": os.getpid(), "batch": len(sentences), "at": time.monotonic()}
        return [
            [
                Hypothesis(self.signature + sentence.upper() + "!" * rank, -1.0 - rank, where)
                for rank in range(options.n_best)
            ]
            for sentence in sentences
        ]

    def score(self, segments, direction):
        return [[Score(-1.0 - len(text), len(text.split()) + 1) for text in texts] for _, texts in segments]


def _obey(sentence):
    time.sleep(0.02 * sentence.count("dawdle"))
    if "segfault" in sentence:
        os.kill(os.getpid(), signal.SIGKILL)
    if "deadlock" in sentence:
        time.sleep(3600)
    while "livelock" in sentence:
        pass
    if "unacceptable" in sentence:
        raise InvalidInput("this sentence is unacceptable")
    if "buggy" in sentence:
        raise KeyError(sentence)


def load_fake(artifacts, runtime=None):
    """A model from `write_fake_model` starts each translation with its signature."""
    for artifact in artifacts:
        artifact.verify()
    signature = artifacts[0].path / "signature"
    return FakeTranslator(signature.read_text().strip() if signature.exists() else "")


def load_real(artifacts):
    return load_model(artifacts, Runtime())


def write_fake_model(folder, signature="", size=0, languages=(EN_FR,)):
    with write_artifact(folder, Manifest(kind="attention", languages=list(languages), settings={})) as scratch:
        (scratch / "signature").write_text(signature.ljust(size))
    return Artifact.open(folder)


class InlineEngine:
    """An engine that runs in the caller's process. `load(artifacts)` gives its models."""

    ready = True

    def __init__(self, load=load_fake):
        self._load = load
        self._models = {}

    def _model(self, artifacts):
        key = tuple(artifact.digest for artifact in artifacts)
        if key not in self._models:
            self._models[key] = self._load(artifacts)
        return self._models[key]

    async def translate(self, models, sentences, options):
        return self._model(models).translate(sentences, options) if sentences else []

    async def score(self, models, segments, direction):
        return self._model(models).score(segments, direction) if segments else []

    async def call(self, function, *arguments):
        return function(*arguments)

    async def call_with_model(self, model, function, *arguments):
        return function(self._model([model]), *arguments)
