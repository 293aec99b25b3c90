import subprocess
import sys

import pytest

from models.translator import Direction
from tests.models.phrase.toy import ToySystem
from tests.service.fakes import InlineEngine, load_real
from training.phrase.moses.importing import import_moses
from training.phrase.saving import save

PAIR = {"source": "fr", "target": "en"}


@pytest.fixture
def client(make_client, tmp_path):
    toy = ToySystem(0)
    toy.pairs = {(("a", "b"), ("x",)): ([1, 1], [0.5] * 6), (("a", "b"), ("y", "w")): ([1e-30, 1e-30], None)}
    toy.weights |= {"tm_0": 1, "tm_1": 1}
    save(import_moses(toy.write(tmp_path)), Direction("fr", "en"), [], None, tmp_path / "models/toy")
    return make_client(InlineEngine(load_real), models=[tmp_path / "models"])


def test_a_phrases_translations_come_best_first(client):
    answer = client.post("/v1/phrases", json={"text": " a  b", **PAIR}).json()
    assert answer["model"] == "toy"
    assert [each["text"] for each in answer["translations"]] == ["x", "y w"]
    assert answer["translations"][0]["features"] == {"tm_0": 0, "tm_1": 0}


@pytest.mark.parametrize("text", ["a", "", "a b c"])
def test_other_phrases_have_none(client, text):
    assert client.post("/v1/phrases", json={"text": text, **PAIR, "model": "toy"}).json()["translations"] == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"model": "en-fr"}, "has no phrase table"), ({"target": "de"}, "no phrase-based model translates fr-de")],
)
def test_a_model_without_a_table_is_refused(client, fields, message):
    assert message in client.post("/v1/phrases", json={"text": "a", **PAIR, **fields}).json()["error"]["message"]


def test_the_model_is_served_like_any_other(client):
    answer = client.post("/v1/translate", json={"text": "a b", **PAIR, "model": "toy", "n_best": 2}).json()
    assert answer["translations"][0]["text"] == "x"


def test_the_route_keeps_numba_out_of_the_serving_process():
    code = "import sys, service.routes.phrases; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_by_default_reranking_weighs_the_decoders_total_by_the_word(client):
    request = {"text": "a b", **PAIR, "model": "toy", "rescore_with": "en-fr", "n_best": 2}
    best, *_ = client.post("/v1/translate", json=request).json()["translations"][0]["alternatives"]
    assert best["score"] == pytest.approx((best["features"]["score"] / 3 + best["features"]["en-fr"]) / 2)
