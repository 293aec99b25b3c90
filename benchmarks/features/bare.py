"""The floors: each job with nothing around it, on data that is already in memory.

They also run in fresh processes, as the floors of commands, so each imports only what it needs.
"""

import hashlib
import math
from functools import cache
from pathlib import Path

from models.translator import Candidates, Direction, SearchOptions

EN_FR = Direction("en", "fr")


def translate(models: tuple[Path, ...], sentences: list[str], **options) -> None:
    _translator(models).translate(sentences, SearchOptions(EN_FR, **options))


def detect(text: str) -> None:
    _identifier().rank(text)


def detect_and_translate(models: tuple[Path, ...], sentences: list[str]) -> None:
    for sentence in sentences:
        detect(sentence)
    translate(models, sentences)


def score(models: tuple[Path, ...], segments: list[Candidates]) -> None:
    _translator(models).score(segments, EN_FR)


def bleu(hypotheses: list[str], references: list[str]) -> None:
    from sacrebleu import corpus_bleu

    corpus_bleu(hypotheses, [references])


def recall(sentences: list[str], translations: list[str], redis_url: str | None) -> None:
    """Look each sentence's hash up, in cachetools or with one command to Redis. The first call stores them."""
    keys = [hashlib.sha256(sentence.encode()).hexdigest() for sentence in sentences]
    get, put = _store(redis_url)
    found = get(keys)
    if None in found:
        put({key: text.encode() for key, text in zip(keys, translations, strict=True)})
    else:
        list(map(bytes.decode, found))


def predict(model: Path, utterances: list[list[str]]) -> None:
    _write(_forest(model).predict(_sequences(utterances), []))


def predict_frame_by_frame(model: Path, phonemes: list[str]) -> None:
    from models.forest.streaming import advance

    stream = None
    for phoneme in phonemes:
        stream, predictions = advance(_forest(model), stream, _sequences([[phoneme]]), False, [])
        _write(predictions)


def train_network(form: str, pairs: list[tuple[str, str]], _dev: list[tuple[str, str]]) -> None:
    """Learn the pieces, and update the tiny preset for one epoch. Nothing is evaluated or saved."""
    import torch

    from models.neural.forms import build_network
    from training.neural.batches import cut_into_batches, encode
    from training.neural.cluster import Cluster
    from training.neural.learner import Learner
    from training.neural.loss import count_pieces
    from training.neural.pieces import Vocabularies, learn_pieces
    from training.neural.presets import PRESETS

    plan = PRESETS[form]["tiny"]
    joint = learn_pieces([text for pair in pairs for text in pair], plan.shape.vocabulary, EN_FR)
    vocabularies = Vocabularies(joint, joint)
    network = build_network(vocabularies.fit(plan.shape), plan.recipe.dropout)
    learner = Learner(network, plan.recipe, Cluster(torch.device("cpu"), torch.float32))
    for batch in cut_into_batches(encode(pairs, EN_FR, vocabularies), plan.recipe):
        learner.update(batch, count_pieces(batch), rate_factor=0.5)


def train_phrases(pairs: list[tuple[str, str]], dev: list[tuple[str, str]]) -> None:
    """Train, and translate the dev set once, as the command does for its BLEU."""
    from training.phrase.held_out import FEWEST_DEV_PAIRS
    from training.phrase.options import PhraseOptions
    from training.phrase.trainer import train
    from training.phrase.tuning import TuningBudget, tune

    system = train(pairs, [], EN_FR, PhraseOptions(), lambda _: None)
    if len(dev) >= FEWEST_DEV_PAIRS:
        tune(system, EN_FR, dev, TuningBudget(rounds=0, threads=1, deadline=math.inf), lambda _: None)


def train_forest(sequences, inputs: list[str], outputs: list[str], trees: int) -> None:
    from training.forest.columns import describe
    from training.forest.options import ForestOptions
    from training.forest.train import train

    options = ForestOptions(trees=trees)
    train(sequences, describe(sequences, inputs, outputs, options), options)


@cache
def _translator(models: tuple[Path, ...]):
    from models.artifact import Artifact
    from models.loading import load_translator
    from models.runtime import Runtime

    return load_translator(list(map(Artifact.open, models)), Runtime())


@cache
def _forest(model: Path):
    from models.artifact import Artifact
    from models.forest.loading import load

    return load(Artifact.open(model))


def _write(numbers) -> None:
    """A frame's label becomes 30 numbers, which an echo of the request would not have to write."""
    import orjson

    orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)


def _sequences(utterances: list[list[str]]):
    import numpy as np

    from models.forest.sequences import Labels, Sequences

    phonemes = Labels.of([phoneme for utterance in utterances for phoneme in utterance])
    return Sequences({"phoneme": phonemes}, np.array(list(map(len, utterances))))


@cache
def _identifier():
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _store(redis_url: str | None):
    """How to read many keys, and how to write them."""
    if redis_url:
        from redis import Redis

        client = Redis.from_url(redis_url)
        return client.mget, client.mset
    from cachetools import TTLCache

    entries = TTLCache(2**20, 3600)
    return lambda keys: list(map(entries.get, keys)), entries.update
