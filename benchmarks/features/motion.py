"""Predicting with the bundled forest."""

import csv
import json
from collections.abc import Iterator
from functools import partial
from itertools import cycle, groupby, islice
from pathlib import Path

from benchmarks.features import bare
from benchmarks.features.cases import Case, Command, Conversation, Feature, Post
from benchmarks.features.inputs import as_lines
from models.catalog import BUNDLED
from models.textfiles import read_lines

LIPS = BUNDLED / "lips"


def motion_features(data: Path) -> Iterator[Feature]:
    rows = csv.DictReader(read_lines(data / "motion/grid_lips/test.csv.gz"))
    utterances = [[row["phoneme"] for row in frames] for _, frames in groupby(rows, lambda row: row["sequence"])]
    phonemes = [phoneme for utterance in utterances for phoneme in utterance]
    yield Feature("forest", (1, 120, 1200), "clips", lambda size: _whole(list(islice(cycle(utterances), size))))
    yield Feature("forest-stream", (10, 100, 1000), "frames", lambda size: _live(list(islice(cycle(phonemes), size))))


def _whole(utterances: list[list[str]]) -> Case:
    rows = [f"{clip},{frame},{label}" for clip, labels in enumerate(utterances) for frame, label in enumerate(labels)]
    post = Post.json("/v1/spatiotemporal/predict", model="lips", sequences=[{"phoneme": each} for each in utterances])
    command = Command(["predict", "in.csv", "--model=lips"], {"in.csv": as_lines(["sequence,frame,phoneme", *rows])})
    return Case(partial(bare.predict, LIPS, utterances), [post, command])


def _live(phonemes: list[str]) -> Case:
    messages = [json.dumps({"frames": {"phoneme": [phoneme]}}) for phoneme in phonemes]
    socket = Conversation("/v1/spatiotemporal/stream?model=lips", messages)
    return Case(partial(bare.predict_frame_by_frame, LIPS, phonemes), [socket])
