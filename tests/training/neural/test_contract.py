"""What holds for every network, each trained on a toy task, saved and loaded."""

import pytest
import torch
from torch.testing import assert_close

from models.artifact import Artifact
from models.errors import Unsupported
from models.loading import load_translator
from models.neural.batch import Batch
from models.neural.loading import load_network, load_vocabularies
from models.runtime import Runtime
from models.translator import Candidates, SearchOptions
from tests.service.conftest import make_client  # noqa: F401 - a fixture
from tests.service.support import InlineEngine, load_real
from tests.training.neural.toy import EN_FR, toy_job, toy_pairs
from training.neural.train import train

SOURCES, TARGETS = map(list, zip(*toy_pairs(30, seed=2), strict=True))
UNEVEN = [*SOURCES[:5], "sun", "Łódź, 東京 and a red dog by the sea", ""]
FLOAT, INT8 = Runtime("cpu", "float32"), Runtime("cpu", "int8")
each_precision = pytest.mark.parametrize("runtime", [FLOAT, INT8], ids=["float32", "int8"])


def share_right(texts):
    return sum(text == target for text, target in zip(texts, TARGETS, strict=True)) / len(TARGETS)


def in_float64(artifact):
    """The network, and sources and decoder inputs of mixed lengths."""
    source_pieces, target_pieces = load_vocabularies(artifact)
    previous = [[target_pieces.tag("fr"), *target_pieces.encode(text)[:-1]] for text in TARGETS[: len(UNEVEN)]]
    return (
        load_network(artifact, FLOAT).double().requires_grad_(False),
        list(map(source_pieces.encode, UNEVEN)),
        previous,
    )


@each_precision
def test_it_has_learnt_the_task(artifact, runtime):
    results = load_translator([artifact], runtime).translate(SOURCES, SearchOptions(EN_FR))
    assert share_right([best.text for (best,) in results]) >= 0.9


def test_stepping_equals_teacher_forcing(artifact):
    network, sources, previous = in_float64(artifact)
    source, forced = Batch.of(sources), Batch.of(previous)
    state, steps = network.start(source), []
    for pieces in forced.layout.pad(forced.pieces).T:
        hidden, state = network.step(pieces, state)
        steps.append(hidden)
    assert_close(forced.layout.unpad(torch.stack(steps, 1)), network(source, forced))


def test_padding_changes_nothing(artifact):
    network, sources, previous = in_float64(artifact)
    alone = [network(Batch.of([source]), Batch.of([own])) for source, own in zip(sources, previous, strict=True)]
    assert_close(torch.cat(alone), network(Batch.of(sources), Batch.of(previous)))


def test_alone_equals_batched_to_the_bit_in_int8(artifact):
    translator, options = load_translator([artifact], INT8), SearchOptions(EN_FR, beam_size=3, n_best=3, scores=True)
    assert [translator.translate([text], options)[0] for text in UNEVEN] == translator.translate(UNEVEN, options)


@each_precision
def test_a_score_equals_its_rescoring(artifact, runtime):
    translator = load_translator([artifact], runtime)
    results = translator.translate(UNEVEN, SearchOptions(EN_FR, beam_size=4, n_best=4, scores=True))
    for source, found in zip(UNEVEN, results, strict=True):
        rescored = [translator.score([Candidates(source, [each.text])], EN_FR)[0][0].normalised for each in found]
        assert [each.score for each in found] == pytest.approx(rescored, abs=1e-4)


def test_the_search_scores_a_path_as_teacher_forcing_does(artifact):
    """A beam that reordered some state wrongly would still find plausible paths, but not with their true scores."""
    translator, (network, sources, previous) = load_translator([artifact], FLOAT), in_float64(artifact)
    paths = translator.search(sources, SearchOptions(EN_FR, beam_size=4, n_best=4))
    ended = [(source, path) for source, found in zip(sources, paths, strict=True) for path in found if path.ended]
    assert len(ended) > 2 * len(sources)
    for source, path in ended:
        log_probs = network.log_probs(network(Batch.of([source]), Batch.of([[previous[0][0], *path.pieces]])))
        gold = torch.tensor([*path.pieces, source[-1]])
        assert path.score == pytest.approx(log_probs.gather(1, gold[:, None]).mean().item(), abs=1e-4)


def test_an_ensemble_of_copies_equals_the_original(artifact):
    options = SearchOptions(EN_FR, beam_size=2, scores=True)
    one, two = (load_translator([artifact] * count, FLOAT).translate(SOURCES, options) for count in (1, 2))
    assert [best.text for (best,) in two] == [best.text for (best,) in one]
    assert [best.score for (best,) in two] == pytest.approx([best.score for (best,) in one], abs=1e-4)


@each_precision
def test_only_attention_aligns(artifact, runtime):
    translator, options = load_translator([artifact], runtime), SearchOptions(EN_FR, alignments=True)
    if artifact.manifest.kind == "lstm":
        with pytest.raises(Unsupported, match="no attention"):
            translator.translate(["cat"], options)
        return
    alignment = translator.translate(["red cat sea", "sun dog"], options)[0][0].alignment
    assert alignment.source_words == [(0, 3), (4, 7), (8, 11)]
    assert [sum(row) for row in alignment.weights] == pytest.approx([1, 1, 1], abs=0.01)


def test_it_is_served(artifact, make_client):  # noqa: F811
    client = make_client(InlineEngine(load_real), models=[artifact.path.parent])
    response = client.post(
        "/v1/translate", json={"text": SOURCES, "source": "en", "target": "fr", "model": artifact.name}
    )
    assert share_right([entry["text"] for entry in response.json()["translations"]]) >= 0.9


def test_a_further_member_of_any_form_joins_an_ensemble(trained, tmp_path):
    first = trained("lstm")  # its source has a vocabulary of its own
    train(toy_job(tmp_path / "second", "bahdanau", steps=20, vocabulary_from=first, seed=2))
    members = [first, Artifact.open(tmp_path / "second")]
    segment = [Candidates("cat sun", [""])]  # one piece, whose probability is the members' mean
    each = [load_translator([member], FLOAT).score(segment, EN_FR)[0][0].log_probability for member in members]
    together = load_translator(members, FLOAT).score(segment, EN_FR)[0][0].log_probability
    assert together == pytest.approx(torch.tensor(each).exp().mean().log().item(), abs=1e-4)
