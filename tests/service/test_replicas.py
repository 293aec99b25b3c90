"""deploy/nginx.conf, with real nginx, Redis and two replicas."""

import itertools
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from tests.service.support import ROOT, eventually, free_port

HELLO = {"source": "en", "target": "fr"}
PER_MINUTE = 2000


@contextmanager
def nginx_before(replicas, nginx, folder):
    """Only the addresses differ from the file's: Docker's DNS gives way to the replicas' ports."""
    port = free_port()
    site = (ROOT / "deploy/nginx.conf").read_text()
    [upstream] = [line for line in site.splitlines() if "passeur:8000 resolve" in line]
    servers = [upstream.replace("passeur:8000 resolve", f"127.0.0.1:{replica.port}") for replica in replicas]
    site = site.replace(upstream, "\n".join(servers)).replace("listen 8080", f"listen 127.0.0.1:{port}")
    site = "\n".join(line for line in site.splitlines() if not line.startswith("resolver"))
    scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch}\n{site}\n}}"
    )
    with (folder / "nginx.log").open("wb") as log:
        process = subprocess.Popen([nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf"], stderr=log)

    def answers():
        assert process.poll() is None, (folder / "nginx.log").read_text()
        with suppress(httpx.ConnectError):
            return client.get("/ready").is_success

    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
            eventually(answers)
            yield client
    finally:
        process.kill()
        process.wait()


def test_replicas_share_their_state_and_one_may_be_killed_under_load(start_server, redis_server, program, tmp_path):
    nginx = program("nginx")
    redis_server.start()
    options = ["--redis-url", redis_server.url, "--api-keys=load", "--api-keys=greedy"]
    doomed, survivor = replicas = [
        start_server(*options, f"--requests-per-minute={PER_MINUTE}", fake=True) for _ in range(2)
    ]

    doomed.translate("Seen by both.", headers={"X-API-Key": "greedy"})
    eventually(lambda: redis_server.client.keys("*sentence*"))
    survivor.translate("Seen by both.", headers={"X-API-Key": "greedy"})
    assert survivor.metric("passeur_cache_hits_total") == 1
    counters = redis_server.client.keys("*rate*")
    assert sum(map(int, redis_server.client.mget(counters))) == 2 and not any(b"greedy" in key for key in counters)
    caller = counters[0].rpartition(b":")[0]
    minute = int(time.time()) // 60
    redis_server.client.mset({b"%s:%d" % (caller, each): PER_MINUTE for each in (minute, minute + 1)})
    assert survivor.translate("Too many.", headers={"X-API-Key": "greedy"}).status_code == 429

    numbers, answers, stop = itertools.count(), [], threading.Event()

    def keep_asking(client):
        while not stop.is_set():
            text = f"We dawdle {next(numbers)} times."
            response = client.post("/v1/translate?private", json={**HELLO, "text": text}, headers={"X-API-Key": "load"})
            answers.append(response.is_success and response.json()["translations"][0]["text"] == text.upper())

    with nginx_before(replicas, nginx, tmp_path) as client, ThreadPoolExecutor(8) as threads:
        askers = [threads.submit(keep_asking, client) for _ in range(8)]
        try:
            eventually(lambda: len(answers) > 30 and doomed.metric("passeur_requests_in_progress") > 1)
            doomed.stop()
            before = len(answers)
            eventually(lambda: len(answers) > before + 30)
        finally:
            stop.set()
        assert [asker.exception() for asker in askers] == [None] * 8
    assert all(answers)
    assert "private" not in (tmp_path / "nginx.log").read_text()
