import asyncio
from contextlib import suppress

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InvalidInput, Unsupported
from service.text.documents import translate_document
from service.text.job import Job
from tests.service.text.support import Scripted, rot13

SUBTITLES = """\
7
00:00:01,000 --> 00:00:02,500 X1:40
{\\an8}<i>The old man reads
a very long book.</i>

9
00:00:03.000 --> 00:00:04.000
- Who is it
- A cat.
"""
CATALOGUE = """\
msgid ""
msgstr ""
"Language: fr\\n"

#: app.py:3
#, python-format
msgctxt "menu"
msgid "Open %(name)s\\n"
msgstr ""

msgid "Close"
msgstr "Fermer"

msgid "One cat"
msgid_plural "%d cats"
msgstr[0] ""
msgstr[1] ""

#~ msgid "Old"
#~ msgstr ""
"""


def translate(name, content, source="en", model=None):
    content = content if isinstance(content, bytes) else content.encode()
    document = asyncio.run(translate_document((model or Scripted()).pipeline(), name, content, Job(source, "fr")))
    return document.content.decode()


def test_text_keeps_its_mark_and_line_ends():
    assert translate("A.TXT", "\ufeffA cat.\r\n\r\nA dog") == "\ufeffN png.\r\n\r\nN qbt"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_subtitles_keep_their_times_and_lines(line_end):
    model = Scripted()
    expected = SUBTITLES.replace("The old man reads\na very long book", "Gur byq zna ernqf\nn irel ybat obbx")
    expected = expected.replace("Who is it", "Jub vf vg").replace("A cat", "N png")
    assert translate("a.srt", SUBTITLES.replace("\n", line_end), None, model) == expected.replace("\n", line_end)
    assert model.seen == ["The old man reads a very long book.", "Who is it", "A cat."]


def test_a_catalogue_gains_what_it_lacks():
    catalogue = polib.pofile(translate("a.po", CATALOGUE))
    opened, closed, cats, old = catalogue
    assert (opened.msgstr, opened.msgctxt, opened.flags) == ("Bcra %(name)s\n", "menu", ["python-format"])
    assert opened.occurrences == [("app.py", "3")]
    assert (closed.msgstr, cats.msgstr_plural, old.msgstr) == ("Fermer", {0: "Bar png", 1: "%d pngf"}, "")
    assert catalogue.metadata["Plural-Forms"] == "nplurals=2; plural=(n > 1);"


def test_a_catalogue_of_another_language_is_translated_anew():
    catalogue = polib.pofile(translate("a.po", CATALOGUE.replace("Language: fr", "Language: de")))
    assert (catalogue[1].msgstr, catalogue.metadata["Language"]) == ("Pybfr", "fr")


def test_a_catalogue_cannot_name_a_file(tmp_path):
    (tmp_path / "secret.po").write_text(CATALOGUE)
    with pytest.raises(InvalidInput, match="not a gettext catalogue"):
        translate("a.po", str(tmp_path / "secret.po"))


@pytest.mark.parametrize(
    ("label", "expected"),
    [("&Save all", "&Fnir nyy"), ("E&xit", "&Rkvg"), ("_Open it", "_Bcra vg"), ("R&D", "E&Q"), ("_id", "_id")],
)
def test_an_access_key_does_not_hide_its_word(label, expected):
    assert polib.pofile(translate("a.po", f'msgid "{label}"\nmsgstr ""\n'))[0].msgstr == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<img src=cat alt='A \"big\" cat' TITLE=Dog>", '<img src=cat alt="N &quot;ovt&quot; png" TITLE="Qbt">'),
        (
            '<p>A <a title="You &amp; me" href="?title=cat">cat</a>',
            '<p>N <a title="Lbh &amp; zr" href="?title=cat">png</a>',
        ),
        ('<meta name="description" content="A cat">', '<meta name="description" content="N png">'),
        ('<input type=submit value="Go" placeholder="Cat">', '<input type=submit value="Tb" placeholder="Png">'),
        ('<meta name="robots" content="none"><input value="Cat"><input type=submit name=a value=Go>', None),
        ("<img alt='' title='1 < 2'><img translate=no alt=Cat><pre><img alt=Cat></pre><!-- <img alt=Cat> -->", None),
    ],
)
def test_a_pages_attributes_are_translated_if_people_read_them(page, expected):
    assert translate("a.html", page) == (expected or page)


def test_what_a_model_writes_stays_in_its_attribute():
    page = translate("a.html", "<img alt='A big cat'>", model=Scripted(lambda _: 'Un "><b> chat'))
    assert page == '<img alt="Un &quot;&gt;&lt;b&gt; chat">'


def test_a_markdown_file_is_read_by_its_grammar():
    kept = "---\ntitle: my\n  cat\n---\n", "    red house\n\n<!-- a\ncat -->\n"
    prose = "- A cat\n  sleeps\n\n    A dog\n\n> An owl\n> flies\n\n"
    model = Scripted()
    assert translate("a.md", prose.join(kept), model=model) == rot13(prose).join(kept)
    assert set(model.seen) == {"A cat sleeps", "A dog", "An owl flies"}


def test_a_page_declares_its_new_language_and_encoding():
    page = '<html lang="en-GB"><meta charset="iso-8859-1"><title>A cat</title></html>'
    assert translate("a.html", page) == '<html lang="fr"><meta charset="utf-8"><title>N png</title></html>'


@pytest.mark.parametrize(
    ("name", "content", "error", "message"),
    [
        ("a.docx", "", Unsupported, r"\.srt"),
        ("a.txt", b"ok\ncaf\xe9", InvalidInput, "line 2.*UTF-8"),
        ("a.txt", "A cat.".encode("utf-16-le"), InvalidInput, "line 1.*UTF-8"),
        ("a.srt", SUBTITLES.encode("utf-16-be"), InvalidInput, "UTF-8"),
        ("a.html", "<p>A cat.".encode("utf-16"), InvalidInput, "UTF-8"),
        ("a.srt", "\nA title\n" + SUBTITLES, InvalidInput, "a.srt: line 2"),
        ("a.po", "msgid", InvalidInput, "line 1"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, content, error, message):
    with pytest.raises(error, match=message):
        translate(name, content)


@pytest.mark.parametrize(("name", "sample"), [("a.srt", SUBTITLES), ("a.po", CATALOGUE)])
@given(data=st.data())
def test_a_mangled_file_is_translated_or_refused(name, sample, data):
    lines = data.draw(st.lists(st.sampled_from([*sample.splitlines(), "\0", '"', "msgstr[x]", "#|", "#~"])))
    with suppress(InvalidInput):
        assert "Bar png" not in translate(name, "\n".join(lines)) or "One cat" in "".join(lines)
