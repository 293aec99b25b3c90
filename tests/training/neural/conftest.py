import pytest

from models.artifact import Artifact
from tests.training.neural.toy import toy_job
from training.neural.train import train

KINDS = {
    "residual": {"form": "residual", "both_directions": True, "steps": 250},
    "lstm": {"form": "sutskever", "steps": 300, "settings": {"source_vocabulary": 300}},
    "gru": {"form": "sutskever", "steps": 300, "settings": {"cell": "gru", "reverse_source": False, "layers": 2}},
    "bahdanau": {"form": "bahdanau"},
}


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """`trained(kind)` is a model of the toy task, trained once."""
    folder = tmp_path_factory.mktemp("models")

    def trained(kind):
        if not (folder / kind).exists():
            train(toy_job(folder / kind, **KINDS[kind]))
        return Artifact.open(folder / kind)

    return trained


@pytest.fixture(params=KINDS)
def artifact(request, trained):
    return trained(request.param)
