"""What all routes share, in process."""

import json
import re

import pytest

from service.settings import Limits
from tests.service.fakes import InlineEngine, write_fake_model
from tests.service.support import ROOT

JSON = {"Content-Type": "application/json"}
HELLO = {"text": "Hello", "source": "en", "target": "fr"}
PADDING = b" " * 100_000  # a body this large is parsed on a thread


def test_models_lists_those_served_and_those_refused(make_client, tmp_path):
    write_fake_model(tmp_path / "mine")
    (tmp_path / "future").mkdir()
    (tmp_path / "future/manifest.json").write_text('{"format_version": 99}')
    client = make_client(models=[tmp_path])
    listing = client.get("/v1/models")
    mine = next(model for model in listing.json()["models"] if model["name"] == "mine")
    assert (mine["kind"], mine["languages"]) == ("attention", [{"source": "en", "target": "fr"}])
    assert [model["name"] for model in listing.json()["refused"]] == ["future"]
    assert str(tmp_path) not in listing.text
    refusal = client.post("/v1/translate", json={**HELLO, "model": "future"})
    assert refusal.status_code == 409 and "'future' has format version 99" in refusal.json()["error"]["message"]


def test_a_request_cannot_name_a_path(client, tmp_path):
    folder = write_fake_model(tmp_path / "unlisted").path
    assert client.post("/v1/translate", json={**HELLO, "model": str(folder)}).json()["error"]["code"] == "unknown_model"


def test_ready_follows_the_engine_and_health_does_not(make_client):
    engine = InlineEngine()
    client = make_client(engine)
    assert client.get("/ready").status_code == 200
    engine.ready = False
    assert (client.get("/ready").status_code, client.get("/health").status_code) == (503, 200)


@pytest.mark.parametrize("padding", [b"", PADDING], ids=["small", "large"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"text": ', "not valid JSON"),
        (b'{"text": "\xff"}', "not valid JSON"),
        (b"[" * 5000, "not valid JSON"),
        (b"null", "body: "),
        (json.dumps({**HELLO, "colour": 1}).encode(), "colour: Extra inputs"),
        (json.dumps({**HELLO, "\ud800": 1}).encode(), ""),
        (json.dumps({**HELLO, "text": "\ud800"}).encode(), "text: "),
        (json.dumps({**HELLO, "beam_size": "4"}).encode(), "beam_size"),
        (json.dumps({**HELLO, "beam_size": float("nan")}).encode(), "beam_size"),
        (json.dumps({"text": "Hello"}).encode(), "target: Field required"),
    ],
    ids=range(11),
)
def test_a_bad_body_is_refused_with_its_cause(client, body, cause, padding):
    response = client.post("/v1/translate", content=body + padding, headers=JSON)
    assert response.status_code == 422
    assert response.json()["error"]["code"] == "invalid_request" and cause in response.json()["error"]["message"]


def test_a_large_body_means_what_a_small_one_does(client):
    body = json.dumps({**HELLO, "beam_size": 2, "glossary": {"Hello": "Salut"}}).encode()
    small, large = (client.post("/v1/translate", content=each, headers=JSON) for each in (body, body + PADDING))
    assert small.is_success and small.json() == large.json()


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain; json"])
def test_what_a_foreign_page_can_send_is_told_to_be_json(client, kind):
    response = client.post("/v1/translate", content=json.dumps(HELLO), headers={"Content-Type": kind})
    assert "Content-Type: application/json" in response.json()["error"]["message"]


def test_the_body_limit_is_named_in_either_shape(make_client):
    client = make_client(limits={"max_body_bytes": 100})
    declared, chunked = (client.post("/v1/bleu", content=body) for body in (bytes(101), iter([bytes(60)] * 2)))
    for response in (declared, chunked):
        assert response.status_code == 413 and "100 (max_body_bytes)" in response.json()["error"]["message"]
    libretranslate = client.post("/translate", content=bytes(101))
    assert libretranslate.status_code == 400 and "max_body_bytes" in libretranslate.json()["error"]


def test_unknown_paths_and_methods_have_the_error_shape(client):
    assert client.get("/v1/nothing").json()["error"]["code"] == "not_found"
    response = client.get("/v1/translate")
    assert (response.status_code, response.headers["Allow"]) == (405, "POST")
    assert response.json()["error"]["code"] == "method_not_allowed"


def test_our_own_bug_is_a_500_that_does_not_quote_it(client):
    response = client.post("/v1/translate", json={**HELLO, "text": "A buggy secret."})
    assert (response.status_code, response.json()["error"]["code"]) == (500, "internal_error")
    assert "secret" not in response.text and response.headers["X-Request-ID"]


def test_a_callers_request_id_is_kept_if_it_is_tame(client):
    assert client.get("/health", headers={"X-Request-ID": "abc-1"}).headers["X-Request-ID"] == "abc-1"
    assert re.fullmatch("[0-9a-f]{16}", client.get("/health", headers={"X-Request-ID": 'a"b'}).headers["X-Request-ID"])


def test_the_docs_come_from_this_server_alone(client):
    links = re.findall(r'(?:src|href)="(.*?)"', client.get("/docs").text)
    assert links and all("//" not in link and client.get(link).is_success for link in links)


def test_the_docs_state_every_limit_with_its_default():
    stated = re.findall(r"^\| `(max_\w+)` \| ([\d,]+) \|", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    assert {name: int(value.replace(",", "")) for name, value in stated} == Limits().model_dump()
