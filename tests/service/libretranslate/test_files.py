"""Files over HTTP, in LibreTranslate's way and in /v1's, with a model that upper-cases."""

import json
from email.message import EmailMessage
from urllib.parse import quote

import pytest

from tests.service.fakes import write_fake_model

EN_FR = {"source": "en", "target": "fr"}
PO_HEADER = 'msgid ""\nmsgstr ""\n"Language: fr\\n"\n\n'
FILES = [  # name, content, part of the translation
    ("notes.TXT", "\ufeffA cat sleeps.\r\n\r\n  - A man reads.\r\n", "\ufeffA CAT SLEEPS.\r\n\r\n  - A MAN READS.\r\n"),
    ("page.html", '<html lang="en"><p>A cat &amp; a dog</p>', '<html lang="fr"><p>A CAT &amp; A DOG</p>'),
    ("film.srt", "1\n00:00:01,000 --> 00:00:02,000\nA cat.\n", "1\n00:00:01,000 --> 00:00:02,000\nA CAT.\n"),
    ("app.po", PO_HEADER + 'msgid "Open %s now"\nmsgstr ""\n', 'msgid "Open %s now"\nmsgstr "OPEN %s NOW"\n'),
]


def upload(client, name, content=b"A cat.", path="/translate_file", **fields):
    return client.post(path, data={**EN_FR, **fields}, files={"file": (name, content)})


def saved_name(download):
    message = EmailMessage()
    message["Content-Disposition"] = download.headers["Content-Disposition"].replace('; filename="', '; plain="')
    assert message.get_content_disposition() == "attachment"
    parameters = message["Content-Disposition"].params
    assert set(parameters) <= {"plain", "filename"}
    return parameters.get("filename", parameters["plain"])


@pytest.mark.parametrize(("name", "content", "expected"), FILES, ids=[name for name, _, _ in FILES])
def test_both_routes_keep_a_files_structure(client, name, content, expected):
    download = client.get(upload(client, name, content.encode()).json()["translatedFileUrl"])
    assert expected in download.content.decode()
    assert saved_name(download) == name.replace(".", "_fr.")
    direct = upload(client, name, content.encode(), "/v1/translate/file").json()
    assert direct == {"name": saved_name(download), "content": download.content.decode(), "warnings": []}


@pytest.mark.parametrize(
    ("sent", "saved"),
    [
        ("été 東京 #1?.txt", "été 東京 #1?_fr.txt"),
        ('a\\"; x=\\"b.txt', 'a"; x="b_fr.txt'),
        ("a%0D%0ASet-Cookie: b.txt", "a%0D%0ASet-Cookie: b_fr.txt"),
        ("a\u2028b\u202e.txt", "a b _fr.txt"),
        ("../../up.txt", "up_fr.txt"),
        ("C:\\\\notes\\\\menu.txt", "menu_fr.txt"),
        ("n" * 300 + ".txt", "n" * 100 + "_fr.txt"),
    ],
    ids=range(7),
)
def test_a_files_name_stays_text(client, sent, saved):
    body = f'--x\r\nContent-Disposition: form-data; name="file"; filename="{sent}"\r\n\r\nA cat.\r\n--x--\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    url = client.post("/translate_file", params=EN_FR, content=body, headers=headers).json()["translatedFileUrl"]
    download = client.get(url)
    assert (saved_name(download), download.content) == (saved, b"A CAT.")
    assert url.endswith("." + quote(saved, safe=""))


def test_a_download_needs_no_key_is_never_a_page_and_cannot_be_renamed(make_client):
    client = make_client(access={"api_keys": ["key"]})
    url = upload(client, "a.html", b"<p>A cat.</p>", api_key="key").json()["translatedFileUrl"]
    download = client.get(url.replace("a_fr.html", "setup.exe"))
    assert saved_name(download) == "a_fr.html"
    assert download.headers["Content-Type"] == "application/octet-stream"
    assert download.headers["X-Content-Type-Options"] == "nosniff"


def test_a_missing_download(client):
    response = client.get("/download_file/0123.a_fr.txt")
    assert (response.status_code, response.json()) == (404, {"error": "there is no such file, or it has expired"})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"PK", "the formats are: .txt"),
        ("a.txt", "One\nCafé".encode("latin-1"), "line 2: this is not UTF-8"),
        ("a.srt", b"A cat.", "line 1 should begin a subtitle"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(client, name, content, cause):
    theirs, ours = upload(client, name, content), upload(client, name, content, "/v1/translate/file")
    assert theirs.status_code == 400 and cause in theirs.json()["error"]
    assert ours.status_code == 422 and cause in ours.json()["error"]["message"]


def test_a_missing_file_or_language(client):
    assert client.post("/translate_file", data=EN_FR).json() == {"error": "Invalid request: missing file parameter"}
    assert "file name" in upload(client, "").json()["error"]
    assert upload(client, "a.txt", target="xx").json() == {"error": "xx is not supported"}


def test_a_detected_file_carries_its_warnings(client):
    german = "Die Kinder spielen heute Nachmittag im großen Garten.".encode()
    for path in ("/translate_file", "/v1/translate/file"):
        warnings = upload(client, "a.txt", german, path, source="auto").json()["warnings"]
        assert [each["code"] for each in warnings] == ["language"]


def test_v1_takes_a_model_and_a_glossary_and_refuses_other_fields(make_client, tmp_path):
    write_fake_model(tmp_path / "other", signature="ALORS")
    client = make_client(models=[tmp_path])

    def ask(**fields):
        return upload(client, "a.txt", b"The old cat sleeps.", "/v1/translate/file", **fields)

    assert ask(model="other").json()["content"].startswith("ALORS")
    assert ask(glossary='{"cat": "matou"}').json()["content"] == "THE OLD matou SLEEPS."
    refused = [ask(glossary="absent"), ask(glossary='{"cat": 1}'), ask(n_best="2"), ask(beam_size="0")]
    assert [response.status_code for response in refused] == [404, 422, 422, 422]


def test_a_streamed_file_gives_its_progress_and_then_the_same_answer(client):
    content = "".join(f"The cat sleeps {number} times.\n" for number in range(500)).encode()
    *progress, last = map(json.loads, upload(client, "a.txt", content, "/v1/translate/file/stream").iter_lines())
    assert last == upload(client, "a.txt", content, "/v1/translate/file").json()
    assert progress[-1] == {"done": len(content), "total": len(content)}
    assert upload(client, "a.docx", content, "/v1/translate/file/stream").status_code == 422
