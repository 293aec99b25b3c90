"""Real clients, and the requests of those that are not in Python, over a socket to the bundled model."""

import re
from urllib.error import HTTPError

import pytest
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI

EN_FR = {"source": "en", "target": "fr"}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def natively(server, text, **fields):
    return server.translate(text, **fields).json()["translations"][0]["text"]


def test_libretranslatepy(server):
    api = LibreTranslateAPI(server.url, api_key="ignored")
    text = "Zoë has a red house & a garden.\nWhere is it?"
    assert "maison rouge" in api.translate(text, "en", "fr") == natively(server, text)
    assert api.detect("Où est la gare, s'il vous plaît ?")[0]["language"] == "fr"
    assert api.languages()[1] == {"code": "fr", "name": "French", "targets": ["en", "fr"]}
    with pytest.raises(HTTPError, match="400") as refusal:
        api.translate(text, "en", "es")
    refusal.value.close()


def test_deep_translator_whose_text_and_key_are_in_the_address(server):
    translator = LibreTranslator("auto", "fr", api_key="unlogged-key", custom_url=server.url + "/")
    line = "The marmalade is on the table.\n"
    assert translator.translate(line * 1500) == natively(server, line) * 1500
    assert not re.search("unlogged|marmalade", server.log_path.read_text())


def test_mastodon(server):
    listed = server.http.get("/languages", headers={"Content-Type": "application/json"}).json()
    assert "fr" in next(language["targets"] for language in listed if language["code"] == "en")
    kept = [
        '<span class="h-card"><a href="https://example.org/@ana" class="mention">@<span>ana</span></a></span>',
        '<span translate="no">:red_cat:</span>',
        '<a href="https://example.org/tags/house" class="mention hashtag" rel="tag">#<span>house</span></a>',
    ]
    post = "<p>{} We bought a house {} with a garden.</p><p>{}</p>".format(*kept)
    q = [post, "The dogs &amp; the cats &lt;script&gt;", "Cats", "", "A red door.\n\nA green garden."]
    fields = {"q": q, "source": "auto", "target": "fr", "format": "html", "api_key": None}
    answer = server.http.post("/translate", json=fields).json()
    content, warning, option, no_description, description = answer["translatedText"]
    assert "maison" in content and all(content.count(part) == 1 for part in kept)
    assert "chiens" in warning.lower() and "&lt;" in warning and "<" not in warning
    assert "chats" in option.lower() and no_description == ""
    assert "porte rouge.\n\n" in description
    assert [each["language"] for each in answer["detectedLanguage"]] == ["en"] * len(q)


def test_weblate(server):
    q = ["Delete [X7X] files from [X23X]?", "[X0X] of [X6X]", "Hello, [X7X]!\n", "[X0X][X4X]", "Thank you"] * 4
    translated = server.http.post("/translate", json={"q": q, **EN_FR, "api_key": ""}).json()["translatedText"]
    assert [sorted(re.findall(r"\[X\d+X\]", text)) for text in translated] == [
        sorted(re.findall(r"\[X\d+X\]", text)) for text in q
    ]
    assert "fichiers" in translated[0] and translated[2].endswith("\n") and "Merci" in translated[-1]


def test_weblates_check_fails_by_name_without_german_and_does_not_suspend_the_service(server):
    response = server.http.post("/translate", json={"q": ["test"], "source": "en", "target": "de", "api_key": ""})
    assert (response.status_code, response.json()) == (400, {"error": "de is not supported"})


def test_discourse(server):
    def translate(q):
        fields = {"q": q, "source": source, "target": "en", "format": "html", "api_key": ""}
        return server.http.post("/translate", data=fields).json()["translatedText"]

    source = server.http.post("/detect", data={"q": "La maison est grande.", "api_key": ""}).json()[0]["language"]
    cooked = translate('<p>La <a href="/t/1?a=1&amp;b=2">maison</a> est grande.</p>\n<pre><code>le chat</code></pre>')
    assert re.fullmatch(r'<p>.*<a href="/t/1\?a=1&amp;b=2">.*house</a>.+</p>\n<pre><code>le chat</code></pre>', cooked)
    raw = translate("# La maison\n\nElle est grande.\n\n- une porte rouge\n- un jardin vert\n\n> Un homme lit.")
    assert re.fullmatch(r"# .*[Hh]ouse\n\n.+\n\n- .*door\n- .*garden\n\n> .*man.*", raw)


def test_a_file_and_a_health_probe(server):
    text = "The house is red.\r\n"
    answer = server.http.post("/translate_file", data=EN_FR, files={"file": ("a.txt", text.encode())}).json()
    assert answer["translatedFileUrl"].startswith(server.url + "/download_file/")
    assert server.http.get(answer["translatedFileUrl"]).text == natively(server, text)
    assert server.http.request("GET", "/health", json={}).json() == {"status": "ok"}
