import pytest

from models.errors import LimitExceeded
from tests.service.text.support import Scripted, run, scripted


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<P CLASS=a title='A cat'>A <b>big</b> cat</P>", "<P CLASS=a title='A cat'>N <b>ovt</b> png</P>"),
        ("<p>\r\n  A big\r\n  cat\r\n</p\r\n>", "<p>\r\n  N ovt png\r\n</p\r\n>"),
        ("A &lt;b&gt; &amp; a &copy; &#39;cat&#39;", "N &lt;b&gt; &amp; n &copy; &#39;png&#39;"),
        ("Run <code>a <b>cat</b></code> now", "Eha <code>a <b>cat</b></code> abj"),
        ('<ul><li translate="NO">cat<li>cat</ul>', '<ul><li translate="NO">cat<li>png</ul>'),
        ('<div><p class="notranslate">cat</div>cat', '<div><p class="notranslate">cat</div>png'),
        ("<script>a<b && cat</script><style>cat{}</style><!-- cat -->", None),
        ("<noscript><p>A cat</p></noscript>", "<noscript><p>N png</p></noscript>"),
        ("<b><i>A big</b></i> cat <u>here", "<b><i>N ovt</b></i> png <u>urer"),
        ("<a href=x><div>A cat</div></a>", "<a href=x><div>N png</div></a>"),
        ("# A cat\n\nA big\ndog.\nOwl\n- one\n> two", "# N png\n\nN ovt qbt.\nBjy\n- bar\n> gjb"),
        ("One. <b>Two now. Six</b> cats.", "Bar. <b>Gjb abj. Fvk</b> pngf."),
        ("<a><span>https://</span><span>a.org/red</span><span>/house</span></a> <a>#<span>cat</span></a>", None),
        ("A \U000f0000 <img alt=cat> cat", "N \U000f0000 <img alt=cat> png"),
    ],
)
def test_html(html, expected):
    translation = scripted(html, format="html")
    assert (translation.text, translation.warnings) == (expected or html, [])


def test_the_model_reads_whole_sentences_and_menu_entries_apart():
    model = Scripted()
    run(model.pipeline(), "<p>A <b>big</b>\ncat.<br>Now</p><nav><a>Home</a> <a>About us</a></nav>", format="html")
    assert {"A big cat.", "Now", "Home", "About us"} <= set(model.seen)


def test_tags_follow_their_words_without_an_alignment():
    phrases = {"The black cat sleeps.": "Le gros chat noir dort.", "black": "noir", "cat": "chat"}
    assert (
        scripted("The <b>black</b> <i>cat</i> sleeps.", phrases.get, format="html").text
        == "Le gros <i>chat</i> <b>noir</b> dort."
    )


def test_a_tag_left_without_words_is_kept_and_told():
    translation = scripted("<b>Log</b> <i>in</i>", lambda _: "Connexion", format="html")
    assert translation.text.count("<") == 4
    assert [warning.code for warning in translation.warnings] == ["markup"]


def test_what_a_model_writes_stays_text():
    assert scripted("A big cat", lambda _: "<script>a&b", format="html").text == "&lt;script&gt;a&amp;b"


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<code>"])
def test_depth_is_limited(tag):
    with pytest.raises(LimitExceeded, match="max_html_depth"):
        scripted(tag * 100_000 + "cat", format="html")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A **big** [red cat](a_b.html) _now_", "N **ovt** [erq png](a_b.html) _abj_"),
        ("[X0X]Save[X10X] it for [X22X]", "[X0X]Fnir[X10X] vg sbe [X22X]"),
        (
            "{n, plural, one {A cat of {name}} other {Many # cats}}",
            "{n, plural, one {N png bs {name}} other {Znal # pngf}}",
        ),
        ("It fell in 2001.[2][3] See [it][3]", "Vg sryy va 2001.[2][3] Frr [vg][3]"),
        ("A <b>big</b> [i]cat[/i]", "N <b>ovt</b> [i]png[/i]"),
        ("Use `*a* cat` or __init__ and 2 * 3 * 4", "Hfr `*a* cat` be __init__ naq 2 * 3 * 4"),
    ],
)
def test_markup_in_plain_text(text, expected):
    assert scripted(text).text == expected
