import functools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.artifact import Artifact
from models.catalog import Catalog
from models.errors import BadArtifact
from models.forest.encoding import encode_inputs
from models.forest.evaluation import measure
from models.forest.loading import load
from models.forest.model import Forest
from models.forest.schema import InputColumn
from models.forest.sequences import Labels, Sequences
from models.forest.streaming import advance
from models.forest.tables.frames import Dialect
from models.forest.tables.reading import read_paired
from tests.models.forest.support import fit, save, speech

SETTINGS = [
    {},
    {"input_window": 1, "output_window": 1},
    {"input_window": 2, "output_window": 8},
    {"method": "dagger", "imitation_rounds": 2},
    {"method": "searn-windows", "imitation_rounds": 3, "input_window": 4},
]


@functools.cache
def forest_of(index=0):
    return fit(speech(), **SETTINGS[index]).forest


def plain_prediction(forest, inputs):
    """The method as it is stated, for one sequence: window by window, tree by tree."""
    schema, trees, length = forest.schema, forest.trees, len(inputs)
    votes = [[] for _ in range(length)]
    for centre in range(length):
        window = 0
        for node, share in zip(trees.root, trees.share, strict=True):
            while trees.left[node]:
                column, offset = schema.column_and_offset(int(trees.feature[node]))
                value = inputs[np.clip(centre + offset, 0, length - 1), column]
                labels = np.unpackbits(trees.right_labels[node], bitorder="little")
                is_right = labels[int(value)] if schema.inputs[column].labels else value > trees.threshold[node]
                node = trees.left[node] + is_right
            window += share * trees.means[trees.leaf[node]].reshape(schema.windows.output, -1)
        for offset, frame in zip(schema.windows.output_offsets, window, strict=True):
            if 0 <= centre + offset < length:
                votes[centre + offset].append(frame)
    return np.array([np.mean(frames, axis=0) for frames in votes])


@pytest.mark.parametrize("index", range(3))
@pytest.mark.parametrize("length", [1, 3, 30])
def test_kernels_agree_with_the_plain_method(index, length):
    forest, sequence = forest_of(index), speech([length], seed=1)
    inputs = encode_inputs(forest.schema, sequence, [])
    np.testing.assert_allclose(
        forest.predict_encoded(inputs, sequence.lengths), plain_prediction(forest, inputs), atol=1e-5
    )


@pytest.mark.parametrize("index", range(len(SETTINGS)))
def test_a_sequence_is_predicted_alike_whatever_its_neighbours(index):
    forest, sequences = forest_of(index), speech([7, 0, 1, 5000, 2, 30], seed=2)
    alone = [forest.predict(sequences.select(np.arange(6) == chosen), []) for chosen in range(6)]
    np.testing.assert_array_equal(forest.predict(sequences, [], threads=2), np.concatenate(alone))


@pytest.mark.parametrize("index", range(len(SETTINGS)))
@given(pieces=st.lists(st.integers(0, 9), min_size=1, max_size=8), gaps=st.sets(st.integers(0, 30)))
def test_a_stream_gives_the_same_numbers_with_a_fixed_delay(index, pieces, gaps):
    forest, whole = forest_of(index), speech([sum(pieces)], seed=3)
    whole.columns["speed"][[gap for gap in gaps if gap < sum(pieces)]] = np.nan
    stream, sent, received = None, 0, []
    for size in pieces:
        stream, final = advance(forest, stream, whole.span(sent, np.array([size])), False, [])
        sent += size
        received += final.tolist()
        assert len(received) == max(0, sent - forest.schema.windows.delay)
    stream, final = advance(forest, stream, whole.span(sent, np.array([0])), True, [])
    assert stream is None
    assert received + final.tolist() == forest.predict(whole, []).tolist()


def encode(labels, cells, lengths=None, **column):
    schema = forest_of().schema.model_copy(update={"inputs": [InputColumn(name="sound", labels=labels, **column)]})
    notes = []
    codes = encode_inputs(schema, Sequences({"sound": Labels.of(cells)}, np.array(lengths or [len(cells)])), notes)
    return [None if np.isnan(code) else labels[int(code)] for code in codes[:, 0]], notes


def test_labels_are_found_as_aligners_spell_them():
    assert encode(["3", "AA", "SIL"], ["aa", "AA1", "sp", "3.0"]) == (["AA", "AA", "SIL", "3"], [])


def test_case_is_kept_where_it_tells_labels_apart():
    assert encode(["S", "s", "z"], ["s", "S", "Z"], learned_gaps=True)[0][:2] == ["s", "S"]
    assert encode(["S", "s", "z"], ["Z"])[0] == [None]


def test_a_label_is_known_however_its_accent_is_encoded():
    assert encode(["a", "\u1ebd"], ["e\u0303"]) == (["\u1ebd"], [])


def test_an_unseen_label_repeats_the_last_of_its_own_sequence_and_is_reported():
    labels, [note] = encode(["AA", "B"], ["B", "NG", "NG", "AA"], lengths=[2, 2])
    assert labels == ["B", "B", None, "AA"]
    assert note.code == "unseen_label" and "'NG'" in note.message


def test_a_saved_forest_predicts_the_same(tmp_path):
    for index, sequences in enumerate([speech(seed=4)] * len(SETTINGS)):
        loaded = load(save(forest_of(index), tmp_path / "model"))
        np.testing.assert_array_equal(loaded.predict(sequences, []), forest_of(index).predict(sequences, []))


def test_compact_leaves_are_within_half_a_step(tmp_path):
    means, compact = forest_of().trees.means, load(save(forest_of(), tmp_path / "model", compact=True)).trees.means
    assert 0 < (np.abs(compact - means) / np.ptp(means, axis=0)).max() < 0.501 / 255


@pytest.mark.parametrize("field", ["root", "left", "feature", "leaf"])
def test_an_index_out_of_range_is_refused(tmp_path, field):
    forest = forest_of()
    broken = forest.trees._replace(**{field: getattr(forest.trees, field) + np.uint32(10**6)})
    with pytest.raises(BadArtifact, match="'model' has a damaged"):
        load(save(Forest(forest.schema, broken), tmp_path / "model"))


def test_settings_that_do_not_fit_the_trees_are_refused(tmp_path):
    manifest = save(forest_of(), tmp_path / "model").path / "manifest.json"
    content = json.loads(manifest.read_text())
    content["settings"]["windows"]["output"] = 7
    manifest.write_text(json.dumps(content))
    with pytest.raises(BadArtifact, match="do not fit"):
        load(Artifact.open(manifest.parent))


def test_lips_opens_wider_for_a_vowel_than_for_a_stop():
    lips = load(Catalog().named("lips"))
    frames = Labels.of(["SIL"] * 8 + ["B"] * 3 + ["AY"] * 6 + ["SIL"] * 8)
    mouth = dict(
        zip(lips.schema.output_names, lips.predict(Sequences({"phoneme": frames}, np.array([25])), []).T, strict=True)
    )
    opening = mouth["upper_in_mid_y"] - mouth["lower_in_mid_y"]
    assert opening[13] > opening[8] + 3


def test_lips_has_the_score_on_its_card(shared):
    artifact = Catalog().named("lips")
    lips = load(artifact)
    test = read_paired(shared / "data/motion/grid_lips/test.csv.gz", lips.schema, Dialect(), []).sequences
    measured = measure(lips.predict(test, []), test.numbers(lips.schema.output_names)).mse
    assert measured == pytest.approx(artifact.manifest.scores["test_mse"], abs=5e-4)
