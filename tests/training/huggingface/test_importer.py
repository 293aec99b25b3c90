import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from models.artifact import Artifact
from models.imported.pieces import Pieces
from passeur.commands.import_ import command
from tests.pretrained import ENGLISH, needs_extra, pieces_of, pretrained

pytestmark = needs_extra


@pytest.fixture
def copy_of(tmp_path, tmp_path_factory):
    return lambda family: shutil.copytree(pretrained(family, tmp_path_factory).folder, tmp_path / family)


@pytest.fixture
def out(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models" / "new"


def run_import(model, out, *options):
    return CliRunner().invoke(command, ["huggingface", str(model), "--out", str(out), *options])


def assert_refused(result, out, message):
    assert (result.exit_code, type(result.exception)) == (1, SystemExit)
    assert message in result.output
    assert list(out.parent.iterdir()) == []


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_an_import_records_languages_and_licence(copy_of, out):
    result = run_import(copy_of("marian"), out)

    assert "translates en-de, en-nl. Licence: cc-by-4.0." in result.output
    artifact = Artifact.open(out)
    artifact.verify()
    assert artifact.manifest.licence == "cc-by-4.0"
    assert "**Licence:** cc-by-4.0" in (out / "README.md").read_text()


def test_a_missing_licence_is_said(tmp_path_factory):
    artifact = pretrained("t5", tmp_path_factory).artifact
    assert artifact.manifest.licence is None
    assert "**Licence:** not stated" in (artifact.path / "README.md").read_text()


def test_a_t5_saved_without_its_sentencepiece_model_cuts_text_alike(copy_of, out):
    folder = copy_of("t5")
    original = (folder / "spiece.model").rename(folder.parent / "spiece.model")

    assert run_import(folder, out, "--source", "en", "--target", "sv", "--prefix", "to Swedish: ").exit_code == 0
    assert Artifact.open(out).manifest.languages == [("en", "sv")]
    vocabulary = frozenset(pieces_of(original.read_bytes()))
    for text in [*ENGLISH, "Zoë  ﬁnds 5 m² </s>"]:
        assert Pieces(out / "source.spm", vocabulary).encode(text) == Pieces(original, vocabulary).encode(text)


def drop_a_weight(folder):
    from safetensors.numpy import load_file, save_file

    weights = load_file(folder / "model.safetensors")
    del weights["model.encoder.layers.0.fc1.weight"]
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: edit_json(folder / "config.json", model_type="bert"), "architecture 'bert'; Passeur imports"),
        (lambda folder: edit_json(folder / "tokenizer_config.json", separate_vocabs=True), "two vocabularies"),
        (lambda folder: (folder / "config.json").unlink(), "has no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged config.json"),
        (lambda folder: (folder / "target.spm").unlink(), "has no target.spm"),
        (lambda folder: (folder / "source.spm").write_text("no"), "could not parse ModelProto"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has no PyTorch weights"),
        (lambda folder: os.truncate(folder / "model.safetensors", 9000), "cannot be converted"),
        (drop_a_weight, "weights are missing, such as model.encoder.layers.0.fc1.weight"),
        (shutil.rmtree, "is not a folder"),
    ],
)
def test_a_model_that_cannot_be_imported_leaves_nothing(copy_of, out, damage, message):
    folder = copy_of("marian")
    damage(folder)
    assert_refused(run_import(folder, out), out, message)


def test_a_missing_extra_says_how_to_install_it(copy_of, out, monkeypatch):
    folder = copy_of("marian")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert_refused(run_import(folder, out), out, "pip install '.[huggingface]'")


def test_a_checkpoint_is_not_overwritten_by_its_own_import(copy_of):
    folder = copy_of("marian")
    assert "not a model's" in run_import(folder, folder).output
    assert (folder / "model.safetensors").exists()


def test_an_unreachable_hub_is_named(out, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # and never listens
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(tmp_path / "cache")}
        arguments = [sys.executable, "-m", "passeur", "import", "huggingface", "some/model", "--out", out]
        result = subprocess.run(arguments, env=os.environ | hub | {"no_proxy": "*"}, capture_output=True, text=True)

    assert result.returncode == 1
    assert "Error: cannot download some/model" in result.stderr
    assert "Traceback" not in result.stderr
    assert list(out.parent.iterdir()) == []


@pytest.fixture
def hub(copy_of, tmp_path, monkeypatch):
    """Stands in for the Hub's client, with one repository: the folder that it returns."""
    repository, snapshot = copy_of("marian"), tmp_path / "c0ffee"
    snapshot.mkdir()

    def snapshot_download(name, revision, allow_patterns, ignore_patterns):
        for path in (path for pattern in allow_patterns for path in repository.glob(pattern)):
            if not path.stat().st_size:
                raise ConnectionError("the connection was reset")
            shutil.copy(path, snapshot)
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    return repository


def test_a_download_takes_one_form_of_the_weights_and_records_its_commit(hub, out):
    (hub / "pytorch_model.bin").touch()  # an empty file fails to download

    assert run_import("some/model", out).exit_code == 0
    assert "<https://huggingface.co/some/model>, commit `c0ffee`" in (out / "README.md").read_text()


def test_older_repositories_have_only_pytorchs_own_format(hub, out, tmp_path_factory):
    import torch

    (hub / "model.safetensors").unlink()
    weights = pretrained("marian", tmp_path_factory).model.state_dict()
    del weights["lm_head.weight"]  # it is tied to the embeddings
    torch.save(weights, hub / "pytorch_model.bin")

    assert run_import("some/model", out, "--precision", "float32").exit_code == 0
    assert Artifact.open(out).manifest.checksums == pretrained("marian", tmp_path_factory).artifact.manifest.checksums


def test_a_download_that_breaks_off_leaves_nothing(hub, out):
    os.truncate(hub / "model.safetensors", 0)
    assert_refused(run_import("some/model", out), out, "cannot download some/model: the connection was reset")


def test_an_architecture_is_refused_before_its_weights_are_downloaded(hub, out):
    os.truncate(hub / "model.safetensors", 0)
    edit_json(hub / "config.json", model_type="llama")
    assert_refused(run_import("some/model", out), out, "architecture 'llama'")
