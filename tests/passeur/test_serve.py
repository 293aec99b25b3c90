import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from passeur.cli import main
from service import server
from service.settings import Settings


def serve(*options, **env):
    return CliRunner().invoke(main, ["serve", *options], env=env)


@pytest.fixture
def served(monkeypatch):
    settings = []
    monkeypatch.setattr(server, "serve", settings.append)
    return settings


@pytest.fixture
def without_serving(monkeypatch):
    monkeypatch.setattr(server, "configure_logging", lambda _: None)
    monkeypatch.setattr(server.uvloop, "run", lambda coroutine: coroutine.close())


def test_the_defaults_are_the_settings_own(served):
    serve()
    assert served == [Settings()] and served[0].host == "127.0.0.1"


def test_options_and_variables(served):
    env = {"PASSEUR_API_KEYS": "a, b,", "PASSEUR_WORKERS": "9", "PASSEUR_CACHE": "false", "PASSEUR_REDIS_URL": ""}
    serve("--workers=3", "--models=.", "--max-items=5", **env)
    [settings] = served
    assert (settings.pool.workers, settings.models, settings.limits.max_items) == (3, [Path()], 5)
    assert (settings.access.api_keys, settings.storage.cache, settings.storage.redis_url) == (["a", "b"], False, None)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--workers=0", "--workers: Input should be greater than 0"),
        ("--api-keys=", "--api-keys"),
        ("--models=/no/such/folder", "does not exist"),
        ("--prefer=nothing", "no model 'nothing'"),
        ("--host=0.0.0.0", "--allow-anonymous"),
        ("--host=", "--host"),
    ],
)
def test_a_bad_option_is_named(without_serving, option, cause):
    result = serve(option, "--port=0")
    assert result.exit_code and cause in result.stderr


def test_a_taken_port_is_named(without_serving):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in serve(f"--port={port}").stderr
