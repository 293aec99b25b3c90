"""The wire protocol, with a model that upper-cases."""

import tracemalloc
from urllib.parse import urlencode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from models.translator import Direction
from tests.service.fakes import write_fake_model

EN_FR = {"source": "en", "target": "fr"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
ENCODINGS = {
    "json": lambda fields: {"json": fields},
    "form": lambda fields: {"data": fields},
    "query": lambda fields: {"params": fields},
    "multipart": lambda fields: {"files": {name: (None, value) for name, value in fields.items()}},
}
ENGLISH, FRENCH = "The children are playing in the garden.", "Les enfants jouent dans le jardin."


@pytest.fixture(params=ENCODINGS)
def encode(request):
    return ENCODINGS[request.param]


def translate(client, q, **fields):
    return client.post("/translate", json={"q": q, **EN_FR, **fields}).json()


def test_every_encoding_carries_text_and_line_ends_whole(client, encode):
    fields = {"q": "Tea & café, 1+1=2 at 100%\r\n\r\nGo on.\n", **EN_FR, "api_key": "any", "secret": "x", "format": ""}
    answer = client.post("/translate", **encode(fields)).json()
    assert answer == {"translatedText": "TEA & CAFÉ, 1+1=2 AT 100%\r\n\r\nGO ON.\n"}
    assert client.post("/detect", **encode({"q": FRENCH})).json()[0]["language"] == "fr"


def test_a_form_may_hold_unescaped_utf8_as_curl_sends_it(client):
    response = client.post("/translate", content="q=café&source=en&target=fr".encode(), headers=FORM)
    assert response.json() == {"translatedText": "CAFÉ"}


def test_the_query_wins_over_a_form_and_a_first_value_over_a_second(client):
    assert client.post("/translate?q=one&q=two", data={"q": "three", **EN_FR}).json() == {"translatedText": "ONE"}


def test_json_of_any_flavour_ignores_the_query(client):
    headers = {"Content-Type": "application/vnd.api+json; charset=utf-8"}
    response = client.post("/translate?q=one", json={"q": "two", **EN_FR}, headers=headers)
    assert response.json() == {"translatedText": "TWO"}


@pytest.mark.parametrize("encoding", ["form", "multipart"])
def test_a_field_may_be_larger_than_the_frameworks_megabyte(client, encoding):
    text = "12 é" * 2**18
    response = client.post("/translate", **ENCODINGS[encoding]({"q": text, "source": "en", "target": "en"}))
    assert response.json() == {"translatedText": text}


def test_a_forms_escapes_take_little_memory_before_its_key_is_checked(make_client):
    client = make_client(access={"api_keys": ["key"]})
    body = b"source=en&target=fr&api_key=wrong&q=" + b"%C3%A9" * 200_000
    client.post("/translate", data=EN_FR)
    tracemalloc.start()
    try:
        assert client.post("/translate", content=body, headers=FORM).status_code == 403
        assert tracemalloc.get_traced_memory()[1] < 15 * len(body)
    finally:
        tracemalloc.stop()


def test_the_answer_has_the_shape_of_q(client):
    shapes = ["one", ["one"], ["one|two"], ["one", "", "two"]]
    assert [translate(client, q)["translatedText"] for q in shapes] == ["ONE", ["ONE"], ["ONE|TWO"], ["ONE", "", "TWO"]]


def test_entities_are_never_decoded(client):
    assert translate(client, "Type &lt;b&gt; here", format="html") == {"translatedText": "TYPE &lt;b&gt; HERE"}
    assert translate(client, "See http://a.example/?a=1&copy=2")["translatedText"] == "SEE http://a.example/?a=1&copy=2"


def test_alternatives_are_those_beyond_the_best(client):
    answer = translate(client, "A cat sleeps", alternatives="2")
    assert len({answer["translatedText"], *answer["alternatives"]}) == 3
    assert translate(client, ["A cat sleeps", ""], alternatives=2)["alternatives"] == [answer["alternatives"], []]
    assert translate(client, "<b>A cat</b>", alternatives=2, format="html")["alternatives"] == []
    for none in (None, "", 0, -3):
        assert "alternatives" not in translate(client, "A cat", alternatives=none)


def test_each_item_is_detected_and_a_doubtful_one_follows_its_list(client):
    def languages(q, target):
        return [each["language"] for each in translate(client, q, source="auto", target=target)["detectedLanguage"]]

    assert languages([ENGLISH, FRENCH], "fr") == ["en", "fr"]
    assert languages(["", FRENCH, "Rouge"], "en") == ["fr"] * 3
    assert languages(["Cats"], "fr") == ["fr"] and languages([ENGLISH, "Cats"], "fr") == ["en", "en"]


def test_with_nothing_to_go_on_the_language_is_english(client):
    nothing = {"confidence": 0, "language": "en"}
    assert translate(client, "🍲 ", source="auto", target="en") == {
        "translatedText": "🍲 ",
        "detectedLanguage": nothing,
    }
    assert client.post("/detect", json={"q": "28"}).json() == [nothing]


def test_detecting_a_list_gives_one_ranking(client):
    best, *others = client.post("/detect", json={"q": [FRENCH, "OK", FRENCH]}).json()
    assert best["language"] == "fr" and 90 < best["confidence"] <= 100 and len(others) <= 1


def test_warnings_reach_the_caller(client):
    answer = translate(client, [ENGLISH, "Die Kinder spielen heute Nachmittag im großen Garten."], source="auto")
    assert [[each["code"] for each in warnings] for warnings in answer["warnings"]] == [[], ["language"]]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"q": None, "source": None}, "Invalid request: missing q parameter"),
        ({"q": ""}, "Invalid request: missing q parameter"),
        ({"q": []}, "Invalid request: missing q parameter"),
        ({"source": "", "target": ""}, "Invalid request: missing source parameter"),
        ({"target": None}, "Invalid request: missing target parameter"),
        ({"q": 5}, "Invalid request: q parameter must be a string or a list of strings"),
        ({"q": ["a", None]}, "Invalid request: q parameter must be a string or a list of strings"),
        ({"source": 5}, "source: Input should be a valid string"),
        ({"source": "en-US"}, "en-US is not supported"),
        ({"target": "auto"}, "auto is not supported"),
        ({"format": "HTML"}, "HTML format is not supported"),
        ({"alternatives": "x"}, "Invalid request: alternatives parameter is not a number"),
        ({"alternatives": 5}, "Invalid request: alternatives parameter must be <= 4"),
        ({"q": ["a"] * 3}, "texts: 3 is over the limit of 2 (max_items)"),
    ],
)
def test_bad_fields(make_client, fields, message):
    client = make_client(limits={"max_items": 2, "max_n_best": 5})
    response = client.post("/translate", json={"q": "A cat", **EN_FR, **fields})
    assert (response.status_code, response.json()) == (400, {"error": message})


@pytest.mark.parametrize(
    ("body", "media_type", "cause"),
    [
        (b"[]", "application/json", "Invalid JSON format"),
        (b"{", "application/json", "not valid JSON"),
        (rb'{"q": "\ud83d", "source": "en", "target": "fr"}', "application/json", "unicode"),
        (b"q=caf%E9&source=en&target=fr", FORM["Content-Type"], "not UTF-8"),
        (b"&q=a" * 200, FORM["Content-Type"], "more than 100 fields"),
        (b"q", "multipart/form-data", "boundary"),
        (b"q", "multipart/form-data; boundary=x", "multipart"),
    ],
)
def test_bad_bodies(client, body, media_type, cause):
    response = client.post("/translate", content=body, headers={"Content-Type": media_type})
    assert response.status_code == 400 and cause in response.json()["error"]


VALUES = st.sampled_from(["en", "fr", "auto", "html", "A cat", "2"]) | st.text() | st.integers() | st.floats(0, 9)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.sampled_from(["q", "source", "format", "alternatives", "api_key"]), VALUES | st.lists(VALUES))
)
def test_no_field_causes_a_500(client, odd):
    fields = {"q": "A cat", **EN_FR, **odd}
    assert client.post("/translate", json=fields).status_code in (200, 400)
    assert client.post("/translate", content=urlencode(fields), headers=FORM).status_code in (200, 400)


def test_keys_and_rates(make_client, encode, monkeypatch):
    monkeypatch.setattr("service.http.access._WINDOW_SECONDS", 10**12)
    client = make_client(access={"api_keys": ["key"], "requests_per_minute": 1})
    keys = ["", "wrong", "key", "key"]
    responses = [client.post("/translate", **encode({"q": "A cat", **EN_FR, "api_key": key})) for key in keys]
    assert [response.status_code for response in responses] == [400, 403, 200, 429]
    assert responses[1].json() == {"error": "Invalid API key"}
    assert responses[3].json()["error"].startswith("Slowdown: 1 per 1 minute")
    assert client.get("/languages").is_success and client.get("/frontend/settings").json()["keyRequired"]


def test_codes_names_and_pivots(make_client, tmp_path):
    write_fake_model(tmp_path / "more", languages=[Direction("en", "zh"), Direction("he", "en")])
    client = make_client(models=[tmp_path])
    assert client.get("/languages").json() == [
        {"code": "en", "name": "English", "targets": ["en", "fr", "zh-Hans"]},
        {"code": "fr", "name": "French", "targets": ["en", "fr", "zh-Hans"]},
        {"code": "he", "name": "Hebrew", "targets": ["en", "fr", "he", "zh-Hans"]},
        {"code": "zh-Hans", "name": "Simplified Chinese", "targets": ["zh-Hans"]},
    ]
    for source, target in [("EN", "zh"), ("fr", "ZH-hans"), ("iw", "fr")]:
        assert translate(client, "A cat", source=source, target=target)["translatedText"] == "A CAT"
    assert translate(client, "A cat", target="en") == {"translatedText": "A cat"}
    assert translate(client, "A cat", source="zh") == {
        "error": "French (fr) is not available as a target language from Simplified Chinese (zh-Hans)"
    }


def test_frontend_settings(make_client):
    found = make_client(limits={"max_characters": 900}).get("/frontend/settings").json()
    assert {".txt", ".html", ".srt", ".po"} <= set(found.pop("supportedFilesFormat"))
    assert found == {
        "charLimit": 900,
        "frontendTimeout": 500,
        "apiKeys": False,
        "keyRequired": False,
        "suggestions": False,
        "filesTranslation": True,
        "language": {"source": {"code": "auto", "name": "Auto Detect"}, "target": {"code": "fr", "name": "French"}},
    }
