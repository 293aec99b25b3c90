"""Pipelines over the bundled model, and over models whose every word is known."""

import asyncio
import codecs
import re
from functools import cache

from models.catalog import Catalog
from models.errors import Unsupported
from models.translator import Alignment, Hypothesis, Score
from service.text.job import Job
from service.text.pipeline import Pipeline
from tests.service.fakes import InlineEngine, load_real


def rot13(text):
    return codecs.encode(text, "rot13")


class Scripted:
    """`write(sentence)` gives a translation, or a list of them. It remembers what it was shown."""

    def __init__(self, write=rot13, can_score=True):
        self.write, self.can_score, self.seen = write, can_score, []

    def translate(self, sentences, options):
        self.seen += sentences
        return [self._hypotheses(sentence, options) for sentence in sentences]

    def _hypotheses(self, sentence, options):
        sentence.encode()  # as SentencePiece must
        written = self.write(sentence)
        return [
            text
            if isinstance(text, Hypothesis)
            else Hypothesis(
                text, -1.0 - rank, {"rank": rank}, _diagonal(sentence, text) if options.alignments else None
            )
            for rank, text in enumerate((written if isinstance(written, list) else [written])[: options.n_best])
        ]

    def score(self, segments, direction):
        if not self.can_score:
            raise Unsupported("this model cannot score")
        return [
            [Score(-1.0 - sum((source + text).encode()) % 17, len(text.split()) + 1) for text in texts]
            for source, texts in segments
        ]

    def engine(self):
        return InlineEngine(lambda artifacts: self)

    def pipeline(self):
        return Pipeline(self.engine(), Catalog())


def _diagonal(source, target):
    sources, targets = ([word.span() for word in re.finditer(r"⟦\d⟧|\w+|\S", text)] for text in (source, target))
    if len(sources) != len(targets):
        return None
    return Alignment(sources, targets, [[float(row == column) for column in sources] for row in sources])


@cache
def bundled():
    return Pipeline(InlineEngine(load_real), Catalog())


def run(pipeline, text, source="en", target="fr", **fields):
    return asyncio.run(pipeline.translate([text], Job(source, target, **fields)))[0]


def scripted(text, write=rot13, **fields):
    return run(Scripted(write).pipeline(), text, **fields)


def french(text, **fields):
    translation = run(bundled(), text, **fields)
    assert translation.warnings == []
    return translation.text


def english(text, **fields):
    return french(text, source="fr", target="en", **fields)
