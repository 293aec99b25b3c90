import re
import time
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts
from starlette.testclient import WebSocketDenialResponse

from service.http import access

KEYS = {"api_keys": ["first-key", "second-key"]}
# Every other route must ask for a key. A download's token is its key.
OPEN = re.compile(
    r"/(health|ready|metrics|docs|openapi\.json|languages|frontend/settings|(swagger|static|web|download_file)(/.*)?)?"
)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time() // 60 * 60 + 45)
    monkeypatch.setattr(access, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def test_every_route_and_socket_that_does_work_needs_a_key(make_client):
    client = make_client(access=KEYS)
    guarded = [route for route in iter_route_contexts(client.app.routes) if not OPEN.fullmatch(route.path)]
    assert {"/v1/translate", "/v1/bleu"} <= {route.path for route in guarded}
    for route in guarded:
        if not route.methods:
            with pytest.raises(WebSocketDenialResponse) as refusal, client.websocket_connect(route.path + "?api_key=x"):
                pass
            assert refusal.value.status_code == 401
        for method in (route.methods or set()) - {"OPTIONS"}:
            fields = {"q": "Hello", "source": "en", "target": "fr", "api_key": "wrong"}
            response = client.request(method, route.path, data=fields, files={"file": ("a.txt", b"Hello")})
            assert response.status_code == (401 if route.path.startswith("/v1/") else 403), route.path


@pytest.mark.parametrize(
    ("headers", "status", "code"),
    [
        ({"Authorization": "Bearer second-key"}, 200, None),
        ({"Authorization": "bearer first-key"}, 200, None),
        ({"X-API-Key": "first-key"}, 200, None),
        ({}, 401, "missing_key"),
        ({"Authorization": "Bearer "}, 401, "missing_key"),
        ({"Authorization": "Bearer first-ke"}, 401, "wrong_key"),
        ({"X-API-Key": b"cl\xe9"}, 401, "wrong_key"),
    ],
)
def test_keys(make_client, headers, status, code):
    response = make_client(access=KEYS).get("/v1/models", headers=headers)
    assert (response.status_code, response.json().get("error", {}).get("code")) == (status, code)


def test_a_server_without_keys_ignores_one(client):
    assert client.get("/v1/models", headers={"X-API-Key": "any"}).is_success


def test_each_key_has_its_own_rate_limit_which_passes_with_the_minute(make_client, clock):
    client = make_client(access={**KEYS, "requests_per_minute": 2})
    responses = [client.get("/v1/models", headers={"X-API-Key": key}) for key in ["first-key"] * 3 + ["second-key"]]
    assert [response.status_code for response in responses] == [200, 200, 429, 200]
    assert responses[2].headers["Retry-After"] == "15"
    assert client.get("/health").is_success
    clock.now += 15
    assert client.get("/v1/models", headers={"X-API-Key": "first-key"}).is_success


def test_without_keys_the_rate_limit_is_by_address(make_client, clock):
    client = make_client(access={"requests_per_minute": 1})
    assert [client.get("/v1/models", headers={"X-API-Key": key}).status_code for key in "ab"] == [200, 429]


def test_other_origins_may_call_only_when_named(make_client):
    preflight = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
    named = make_client(access={**KEYS, "cors_origins": ["https://example.org"]})
    assert named.options("/v1/translate", headers=preflight).headers["Access-Control-Allow-Origin"]
    assert "Access-Control-Allow-Origin" not in make_client().options("/v1/translate", headers=preflight).headers


@pytest.mark.parametrize(
    ("settings", "origin", "site", "status"),
    [
        ({}, "https://example.org", "cross-site", 403),
        ({}, "http://testserver:3000", "same-site", 403),
        ({}, "https://example.org", None, 403),
        ({}, "null", None, 403),
        ({}, "http://testserver", None, 200),
        ({}, "https://proxy.example.org", "same-origin", 200),
        ({"cors_origins": ["https://example.org"]}, "https://example.org", "cross-site", 200),
        ({"cors_origins": ["*"]}, "https://example.org", "cross-site", 200),
        (KEYS, "https://example.org", "cross-site", 200),
    ],
)
def test_a_form_on_another_site_cannot_put_a_keyless_server_to_work(make_client, settings, origin, site, status):
    headers = {"Origin": origin} | ({"Sec-Fetch-Site": site} if site else {})
    fields = {"q": "Hello", "source": "en", "target": "fr", "api_key": "first-key"}
    assert make_client(access=settings).post("/translate", data=fields, headers=headers).status_code == status


def test_a_page_on_another_site_cannot_open_a_socket(client):
    path = "/v1/spatiotemporal/stream"
    with pytest.raises(WebSocketDenialResponse) as refusal, client.websocket_connect(path, headers={"Origin": "null"}):
        pass
    assert refusal.value.status_code == 403


@pytest.mark.parametrize(
    ("settings", "host", "is_forwarded", "status"),
    [
        ({}, "rebound.example.org:8000", False, 403),
        ({}, "rebound.example.org:8000", True, 403),
        ({}, "localhost.example.org", False, 403),
        ({}, "127.0.0.1.example.org:8000", False, 403),
        ({}, "proxy.example.org", True, 200),
        *(({}, host, False, 200) for host in ("localhost:8000", "127.0.0.1", "[::1]:80", "passeur", "Mac.local:80")),
        ({"allowed_hosts": ["Mine.example.org"]}, "mine.example.org:8000", False, 200),
        ({"allow_anonymous": True}, "any.example.org:8000", False, 200),
        ({"allow_anonymous": True, "allowed_hosts": ["localhost"]}, "any.example.org:8000", True, 403),
        (KEYS, "any.example.org:8000", False, 200),
    ],
)
def test_a_keyless_server_does_not_answer_to_another_sites_name(make_client, settings, host, is_forwarded, status):
    headers = {"Host": host} | ({"X-Forwarded-For": "127.0.0.1"} if is_forwarded else {})
    assert make_client(access=settings).get("http://testserver:8000/languages", headers=headers).status_code == status
