import json

import pytest

from models.artifact import Artifact, Manifest, write_artifact
from models.errors import BadArtifact, InvalidInput


def write(out, content="weights"):
    with write_artifact(out, Manifest(kind="lstm", settings={})) as folder:
        (folder / "data.npy").write_text(content)
    return Artifact.open(out)


def test_the_digest_follows_the_content_and_not_the_name(tmp_path):
    first = write(tmp_path / "a")
    assert first.name == "a"
    assert first.digest == write(tmp_path / "b").digest != write(tmp_path / "a", "other weights").digest


def test_a_failed_write_leaves_the_old_model_and_nothing_else(tmp_path):
    old = write(tmp_path / "model")
    with pytest.raises(KeyboardInterrupt), write_artifact(old.path, old.manifest) as folder:
        (folder / "data.npy").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [old.path]
    assert (old.path / "data.npy").read_text() == "weights"


@pytest.mark.parametrize("holds_a_model", [False, True])
def test_a_users_files_are_never_written_over(tmp_path, holds_a_model):
    if holds_a_model:
        write(tmp_path)
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(InvalidInput, match=r"thesis\.txt"):
        write(tmp_path)
    assert (tmp_path / "thesis.txt").read_text() == "years of work"


def test_files_that_come_during_the_write_are_kept_and_so_are_both_models(tmp_path):
    old = write(tmp_path / "model")
    with pytest.raises(InvalidInput, match="new model is kept in"), write_artifact(old.path, old.manifest) as folder:
        (old.path / "notes.txt").write_text("mine")
    assert (old.path / "notes.txt").exists()
    old.verify()
    assert Artifact.open(folder).manifest.kind == "lstm"


def test_damage_is_reported_with_the_model_and_the_file(tmp_path):
    artifact = write(tmp_path / "model")
    (artifact.path / "data.npy").write_text("weighty")
    with pytest.raises(BadArtifact, match=r"'model' is damaged: data\.npy"):
        artifact.verify()
    (artifact.path / "data.npy").unlink()
    with pytest.raises(BadArtifact, match=r"data\.npy is missing"):
        artifact.verify()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (json.dumps({"format_version": 2, "kind": "of the future"}), "format version 2.*upgrade"),
        ("{", "damaged manifest"),
        ("[]", "damaged manifest"),
        (json.dumps({"format_version": 1}), "damaged manifest"),
    ],
)
def test_an_unreadable_manifest_is_refused(tmp_path, manifest, message):
    (tmp_path / "manifest.json").write_text(manifest)
    with pytest.raises(BadArtifact, match=message):
        Artifact.open(tmp_path)
