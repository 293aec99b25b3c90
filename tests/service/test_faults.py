"""A real server, with fake models in real workers, under each fault that it must outlive."""

import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from tests.service.fakes import write_fake_model
from tests.service.support import Server, eventually

KEY = "key-that-must-stay-secret"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def fake_server(tmp_path_factory, models):
    options = ["--models", models, "--queue-bytes=100000", "--queue-seconds=0.1", "--log-level=debug"]
    server = Server(tmp_path_factory.mktemp("server"), *options, fake=True, env={"PASSEUR_API_KEYS": f"other, {KEY}"})
    server.http.headers["Authorization"] = f"Bearer {KEY}"
    yield server
    server.stop()


@pytest.fixture
def threads():
    with ThreadPoolExecutor(8) as threads:
        yield threads


def slow_document(sentences):
    """20 ms a sentence, and 3 sentences a batch."""
    return [f"We dawdle, {'and so on, ' * 18}until {number}." for number in range(sentences)]


def text_of(response):
    assert response.status_code == 200, response.text
    return response.json()["translations"][0]["text"]


def post_and_hold(server, text):
    """A request whose client stays connected, but reads nothing, until the socket is closed."""
    body = json.dumps({"text": text, "source": "en", "target": "fr"}).encode()
    head = f"POST /v1/translate HTTP/1.1\r\nHost: x\r\nX-API-Key: {KEY}\r\nContent-Type: application/json\r\n"
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    return connection


def test_a_full_queue_refuses_documents_whole_and_serves_the_rest_until_its_client_leaves(fake_server):
    with post_and_hold(fake_server, slow_document(2000)):
        eventually(lambda: fake_server.metric("passeur_queue_depth") > 1000)
        misses = fake_server.metric("passeur_cache_misses_total")
        refusal = fake_server.translate([f"Sentence {number} is refused." for number in range(1000)])
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (429, "overloaded")
        assert int(refusal.headers["Retry-After"]) > 0
        assert fake_server.metric("passeur_cache_misses_total") == misses
        assert text_of(fake_server.translate("A short one.")) == "A SHORT ONE."
        assert fake_server.metric("passeur_queue_depth") > 1000
    # The document had half a minute to go.
    eventually(lambda: fake_server.metric("passeur_requests_in_progress") == 0, seconds=10)
    assert fake_server.metric("passeur_queue_depth") == 0
    eventually(lambda: any(entry.get("status") == 499 for entry in fake_server.log()))


def test_a_body_past_the_limit_is_refused_before_it_is_sent(fake_server):
    with socket.create_connection(("127.0.0.1", fake_server.port), timeout=10) as connection:
        head = f"POST /v1/translate HTTP/1.1\r\nHost: x\r\nX-API-Key: {KEY}\r\nContent-Length: {10**12}\r\n\r\n"
        connection.sendall(head.encode())
        answer = connection.recv(4096)
    assert answer.startswith(b"HTTP/1.1 413") and b"max_body_bytes" in answer  # head and body come as one


@pytest.mark.parametrize(
    ("head", "limit"),
    [
        (b"POST /translate?q=" + b"a" * 70_000 + b" HTTP/1.1\r\n\r\n", b"65,535"),
        (b"GET / HTTP/1.1\r\nX: ", b"1,048,576"),
    ],
    ids=["url", "headers"],
)
def test_a_head_past_its_limit_is_refused(fake_server, head, limit):
    with socket.create_connection(("127.0.0.1", fake_server.port), timeout=10) as connection:
        connection.sendall(head if head.endswith(b"\n") else head.ljust(2**20 + 1, b"a"))
        status, body = connection.recv(4096).split(b"\r\n\r\n")
    assert status.startswith(b"HTTP/1.1 400") and limit.decode() in json.loads(body)["error"]


def test_an_input_that_kills_workers_fails_alone(fake_server, threads):
    restarts = fake_server.metric("passeur_worker_restarts_total")
    sentences = ["We dawdle dawdle dawdle.", "One before.", "A segfault.", "One after."]
    responses = list(threads.map(fake_server.translate, sentences))
    assert [response.status_code for response in responses] == [200, 200, 503, 200]
    assert responses[2].json()["error"]["code"] == "worker_lost"
    assert text_of(fake_server.translate("Alive again.")) == "ALIVE AGAIN."
    assert fake_server.metric("passeur_worker_restarts_total") == restarts + 3


def test_keys_and_text_stay_out_of_logs_and_metrics(fake_server):
    fake_server.translate("A confidential line.", headers={"X-Request-ID": "traced"})
    assert fake_server.translate("A buggy confidential line.").status_code == 500
    fake_server.translate("Hello", model="confidential")
    fake_server.http.post("/translate", params={"q": "confidential", "source": "en", "target": "fr", "api_key": KEY})
    fake_server.http.get("/download_file/confidential.txt")
    fake_server.http.get("/confidential")
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    fake_server.http.get(f"/v1/nothing?api_key={KEY}", headers={**upgrade, "Sec-WebSocket-Key": "A" * 22 + "=="})
    fake_server.http.get("/health", headers={"X-Request-ID": "last"})
    eventually(lambda: any(entry.get("request_id") == "last" for entry in fake_server.log()))
    exposed = fake_server.http.get("/metrics").text + fake_server.log_path.read_text()
    assert "confidential" not in exposed.lower() and KEY not in exposed
    assert any(entry.get("exception") == "KeyError" and entry["stack"] for entry in fake_server.log())
    [traced] = [entry for entry in fake_server.log() if entry.get("request_id") == "traced"]
    assert (traced["route"], traced["status"]) == ("/v1/translate", 200)
    for name in ("request_seconds", "queue_wait_seconds", "batch_fill"):
        assert fake_server.metric(f"passeur_{name}_count") > 0


def test_models_are_added_replaced_and_refused_without_dropping_a_request(fake_server, models):
    write_fake_model(models / "mine", "V1:")
    write_fake_model(models / "bitrot", "V1:").path.joinpath("signature").write_text("rot")
    eventually(lambda: fake_server.translate("Hello", model="mine").is_success)
    assert "'bitrot' is damaged" in fake_server.http.get("/v1/models").json()["refused"][0]["reason"]
    write_fake_model(models / "mine", "V2:")
    eventually(lambda: text_of(fake_server.translate("Hello", model="mine")) == "V2:HELLO")


def test_redis_may_be_absent_corrupt_frozen_or_killed(start_server, redis_server):
    server = start_server("--redis-url", redis_server.url, "--requests-per-minute=100000", fake=True)

    def is_served_from_the_cache():
        hits = server.metric("passeur_cache_hits_total")
        assert text_of(server.translate("A private line.")) == "A PRIVATE LINE."
        return server.metric("passeur_cache_hits_total") > hits

    def goes_on_without_redis():
        failures = server.metric("passeur_redis_failures_total")
        assert not any(is_served_from_the_cache() for _ in range(10))
        assert server.metric("passeur_redis_failures_total") - failures == 1  # only one request waited for it

    goes_on_without_redis()
    redis_server.start()
    eventually(is_served_from_the_cache)
    keys = redis_server.client.keys()
    assert all(redis_server.client.ttl(key) > 0 and b"private" not in key for key in keys)

    redis_server.client.mset(dict.fromkeys(keys, b"\xff corrupt"))
    assert not is_served_from_the_cache()
    eventually(is_served_from_the_cache)

    redis_server.process.send_signal(signal.SIGSTOP)
    goes_on_without_redis()
    redis_server.process.send_signal(signal.SIGCONT)
    eventually(is_served_from_the_cache)

    redis_server.stop()
    goes_on_without_redis()
    redis_server.start()
    eventually(is_served_from_the_cache)


def test_sigterm_turns_unready_drains_and_exits_0(start_server, threads):
    server = start_server(fake=True)
    [worker] = server.workers()
    document = threads.submit(server.translate, slow_document(100))
    eventually(lambda: server.metric("passeur_queue_depth"))
    for pid in (worker.pid, server.process.pid):  # systemd signals them all
        os.kill(pid, signal.SIGTERM)
    eventually(lambda: server.http.get("/ready").json() == {"status": "draining"})
    assert len(document.result().json()["translations"]) == 100
    assert server.process.wait(30) == 0
    assert not worker.is_running() and not any(entry["level"] != "info" for entry in server.log())


def test_sigkill_leaves_no_worker_even_a_hung_one(start_server, threads):
    server = start_server("--workers=2", "--no-cache", fake=True)
    workers = server.workers()
    assert text_of(server.translate("Twice.")) == text_of(server.translate("Twice."))
    assert server.metric("passeur_cache_hits_total") == 0
    batches = server.metric("passeur_batch_fill_count")
    hung = threads.submit(server.translate, "A deadlock.")
    eventually(lambda: server.metric("passeur_batch_fill_count") > batches)
    time.sleep(0.1)
    server.process.kill()
    assert isinstance(hung.exception(), httpx.TransportError)
    assert len(workers) == 2
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))
