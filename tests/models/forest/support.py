"""Small paired sequences, and forests trained on them."""

import numpy as np

from models.artifact import Artifact, Manifest
from models.forest.sequences import Labels, Sequences
from training.forest.columns import describe
from training.forest.export import export
from training.forest.options import ForestOptions
from training.forest.train import train

INPUTS, OUTPUTS = ["sound", "speed"], ["open", "wide"]
OPENING = {"SIL": 0.0, "AA": 6.0, "B": -2.0, "IY": 2.0}

TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = 0.4
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "words"
        xmin = 0
        xmax = 0.4
        intervals: size = 1
        intervals [1]:
            xmin = 0
            xmax = 0.4
            text = "say ""bin"" 2 times!"
    item [2]:
        class = "IntervalTier"
        name = "phones"
        xmin = 0
        xmax = 0.4
        intervals: size = 4
        intervals [1]:
            xmin = 0
            xmax = 0.08
            text = ""
        intervals [2]:
            xmin = 0.08
            xmax = 0.16
            text = "B"
        intervals [3]:
            xmin = 0.16
            xmax = 0.29
            text = "IH1"
        intervals [4]:
            xmin = 0.29
            xmax = 0.4
            text = "N"
"""
TEXTGRID_FRAMES = ["SIL", "SIL", "B", "B", "IH", "IH", "IH", "N", "N", "N"]


def speech(lengths=(40,) * 12, seed=0):
    """`open` is a smoothed function of the label; `wide` follows the number two frames ahead."""
    random, parts = np.random.default_rng(seed), []
    for length in lengths:
        sounds = np.repeat(random.choice(list(OPENING), length + 2), 4)[: length + 2]
        speed = np.sin(random.uniform(0, 6) + np.arange(length + 2) * random.uniform(0.2, 0.5))
        opening = np.array([OPENING[sound] for sound in sounds])
        parts.append((sounds[1:-1], speed[:-2], (opening[:-2] + opening[1:-1] + opening[2:]) / 3, 100 + 3 * speed[2:]))
    sounds, *numbers = map(np.concatenate, zip(*parts, strict=True))
    return Sequences(
        dict(zip(INPUTS + OUTPUTS, [Labels.of(sounds.tolist()), *numbers], strict=True)), np.array(lengths)
    )


def fit(sequences, inputs=INPUTS, outputs=OUTPUTS, threads=1, **settings):
    options = ForestOptions(**{"trees": 6, **settings})
    return train(sequences, describe(sequences, inputs, outputs, options), options, threads)


def error(forest, sequences):
    return np.mean((forest.predict(sequences, []) - sequences.numbers(forest.schema.output_names)) ** 2)


def save(forest, folder, compact=False):
    export(forest, folder, Manifest(kind="forest", settings={}), compact)
    return Artifact.open(folder)
