"""Real processes for tests: Passeur and Redis, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import redis
from prometheus_client.parser import text_string_to_metric_families

from tests.service.fakes import FakeTranslator, InlineEngine, load_real

__all__ = ["FakeTranslator", "InlineEngine", "RedisServer", "Server", "eventually", "free_port", "load_real"]

ROOT = Path(__file__).parents[2]


def eventually(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """`passeur serve`, ready, with one worker unless `options` say otherwise."""

    def __init__(self, folder, *options, fake=False, env=None):
        self.log_path = folder / "server.log"
        program = "tests.service.fake_passeur" if fake else "passeur"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PASSEUR_")}
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", program, "serve", "--port=0", "--workers=1", "--device=cpu", *map(str, options)],
                stderr=log,
                cwd=ROOT,
                env={**inherited, **(env or {})},
            )
        try:
            self.url = eventually(self._logged_url, 120)
            self.port = httpx.URL(self.url).port
            self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False, verify=False)
            eventually(lambda: self.http.get("/ready").is_success, 280)
        except BaseException:
            self.stop()
            raise

    def _logged_url(self):
        assert self.process.poll() is None, self.log_path.read_text()
        return next((entry["url"] for entry in self.log() if "url" in entry), None)

    def log(self):
        return [json.loads(line) for line in self.log_path.read_text().split("\n")[:-1] if line.startswith("{")]

    def metric(self, name):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return sum(sample.value for family in families for sample in family.samples if sample.name == name)

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def translate(self, text, headers=None, **fields):
        body = {"text": text, "source": "en", "target": "fr", **fields}
        return self.http.post("/v1/translate", json=body, headers=headers)

    def stop(self):
        self.process.kill()
        self.process.wait()


class RedisServer:
    """Has a port from the start, and a process from `start` on."""

    def __init__(self, program):
        self._program = program
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, retry=None)
        self.process = None

    def start(self):
        self.process = subprocess.Popen(
            [self._program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""], stdout=subprocess.DEVNULL
        )
        eventually(self._answers)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
