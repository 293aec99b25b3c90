"""Learning the SentencePiece vocabularies of a new model."""

import io
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import torch
from sentencepiece import SentencePieceTrainer

from models.errors import InvalidInput
from models.neural.loading import load_vocabularies
from models.neural.settings import Shape
from models.neural.vocabulary import END, PAD, UNKNOWN, Vocabulary
from training.neural.augment import PLACEHOLDERS
from training.neural.job import Job
from training.neural.store import PairStore

_BYTES = 256
_SAMPLE_PAIRS_PER_PIECE = 12
_MAX_SAMPLE_PAIRS = 500_000


class Vocabularies(NamedTuple):
    source: Vocabulary
    target: Vocabulary

    def fit(self, shape: Shape) -> Shape:
        sizes: dict[str, int | None] = {"vocabulary": len(self.target)}
        if self.source.model != self.target.model:
            if "source_vocabulary" not in type(shape).model_fields:
                raise InvalidInput("this network has one vocabulary for both languages, and that model has two")
            sizes["source_vocabulary"] = len(self.source)
        elif "source_vocabulary" in type(shape).model_fields:
            sizes["source_vocabulary"] = None
        return shape.model_copy(update=sizes)


def make_vocabularies(job: Job, shape: Shape, corpus: PairStore) -> Vocabularies:
    if lender := job.base or job.vocabulary_from:
        vocabularies = Vocabularies(*load_vocabularies(lender))
        shared = vocabularies.source is vocabularies.target
        for direction in job.directions:
            tagged = all(vocabularies.target.tag(language) != UNKNOWN for language in direction)
            if not (direction in lender.manifest.languages or (shared and tagged)):
                pairs = ", ".join(map(str, lender.manifest.languages))
                raise InvalidInput(f"the vocabulary of '{lender.name}' is not for {direction}; its pairs: {pairs}")
        return vocabularies
    source_size = getattr(shape, "source_vocabulary", None)
    sample = corpus.sample(min(_MAX_SAMPLE_PAIRS, _SAMPLE_PAIRS_PER_PIECE * max(shape.vocabulary, source_size or 0)))
    sources, targets = zip(*sample, strict=True)
    if source_size and not job.both_directions:
        return Vocabularies(
            learn_pieces(sources, source_size, job.direction), learn_pieces(targets, shape.vocabulary, job.direction)
        )
    joint = learn_pieces(sources + targets, shape.vocabulary, job.direction)
    return Vocabularies(joint, joint)


def learn_pieces(texts: Sequence[str], size: int, languages: Sequence[str]) -> Vocabulary:
    """Up to `size` pieces, and more if the alphabet alone needs them. Bytes spell what no piece does."""
    tags = [f"<{language}>" for language in sorted(set(languages))]
    alphabet = set(unicodedata.normalize("NFKC", "".join(set().union(*texts))))
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=max(size, END + 1 + len(tags) + len(PLACEHOLDERS) + _BYTES + 2 * len(alphabet)),
        hard_vocab_limit=False,
        byte_fallback=True,
        split_digits=True,
        character_coverage=0.9999,
        pad_id=PAD,
        unk_id=UNKNOWN,
        eos_id=END,
        bos_id=-1,
        control_symbols=tags,  # no text encodes to a tag
        user_defined_symbols=PLACEHOLDERS,
        num_threads=torch.get_num_threads(),
        minloglevel=2,
    )
    return Vocabulary(model.getvalue())
