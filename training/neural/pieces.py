"""Learning the SentencePiece vocabularies of a new model."""

import io
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import torch
from sentencepiece import SentencePieceTrainer

from models.artifact import Artifact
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
_USUAL_SHARE = 0.0005  # of the texts; a rarer odd character is more likely a slip than a spelling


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


def check_vocabularies(job: Job, lender: Artifact) -> None:
    source, target = load_vocabularies(lender)
    for direction in job.directions:
        has_tags = all(target.tag(language) != UNKNOWN for language in direction)
        if not (direction in lender.manifest.languages or (source is target and has_tags)):
            pairs = ", ".join(map(str, lender.manifest.languages))
            raise InvalidInput(f"the vocabulary of '{lender.name}' is not for {direction}; its pairs: {pairs}")


def make_vocabularies(job: Job, shape: Shape, corpus: PairStore) -> Vocabularies:
    if lender := job.base or job.vocabulary_from:
        return Vocabularies(*load_vocabularies(lender))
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
    counts = Counter(chain.from_iterable(map(set, texts)))  # the texts that hold each character
    alphabet = set(unicodedata.normalize("NFKC", "".join(counts)))
    usual = (character for character, count in counts.items() if count >= _USUAL_SHARE * len(texts))
    symbols = [*PLACEHOLDERS, *sorted(filter(_is_lost_in_normalising, usual))]
    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            vocab_size=max(size, END + 1 + len(tags) + len(symbols) + _BYTES + 2 * len(alphabet)),
            hard_vocab_limit=False,
            byte_fallback=True,
            split_digits=True,
            character_coverage=0.9999,
            pad_id=PAD,
            unk_id=UNKNOWN,
            eos_id=END,
            bos_id=-1,
            control_symbols=tags,  # no text encodes to a tag
            user_defined_symbols=symbols,  # never split or normalised
            num_threads=torch.get_num_threads(),
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        raise InvalidInput(f"SentencePiece cannot learn {size:,} pieces from this corpus: {error}") from error
    return Vocabulary(model.getvalue())


def _is_lost_in_normalising(character: str) -> bool:
    """A model could never write Chinese's `，`, Thai's `ำ`, Spanish's `º` or Persian's non-joiner."""
    is_changed = unicodedata.normalize("NFKC", character) != unicodedata.normalize("NFC", character)
    return character == "\N{ZERO WIDTH NON-JOINER}" or (is_changed and not character.isspace())
