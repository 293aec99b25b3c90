import pytest

from service.text.clauses import MAX_SENTENCE_BYTES
from service.text.languages import language
from service.text.layout import find_sentences
from service.text.spans import find_kept


def sentences(text, code="en"):
    return [sentence.text for sentence in find_sentences(text, language(code))]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ["Mr. J. K. Smith met Dr. Lee on Jan. 5.", "They talked."]),
        ("en", ['"Why?" she asked.', "Yahoo! is big."]),
        ("en", ['He said "Go home.', 'It is late."', "Then he left."]),
        ("en", ["ok thanks.", "see you"]),
        ("en", ["See www.a.org/b.Html.", "It is there."]),
        ("fr", ["M. Dupont et Mme. Martin lisent J.-P. Sartre !", "Vraiment ?", "« Oui. »", "Il part."]),
        ("fr", ["Pourquoi ? demanda-t-il."]),
    ],
)
def test_sentences(code, expected):
    assert sentences(" ".join(expected), code) == expected


@pytest.mark.parametrize(
    "mark", ["- ", "  * ", "• ", "1. ", "12) ", "(a) ", "iv. ", "## ", "> > ", "- [x] ", "✅ ", "— ", "[^1]: "]
)
def test_list_marks_are_not_shown(mark):
    assert sentences(f"{mark}Buy milk 🎉") == ["Buy milk"]


def test_columns():
    assert sentences("| Name | Old price |\na\tb    c") == ["Name", "Old price", "a", "b", "c"]


@pytest.mark.parametrize(("unit", "code"), [("one more clause, ", "en"), ("word ", "en"), ("é", "fr"), ("字", "zh")])
def test_no_part_of_a_long_sentence_is_too_long_or_missing(unit, code):
    parts = sentences(unit * 700, code)
    assert max(len(part.encode()) for part in parts) <= MAX_SENTENCE_BYTES
    assert sum(map(str.isalpha, "".join(parts))) == sum(map(str.isalpha, unit)) * 700


SPANS = r"""
https://en.wikipedia.org/wiki/Paris_(France) www.example.org/a?b=c example.org t.co/abc a.b+c@d.example.org
%s %d %(name)s %1$s %.2f %1 %PRODUCTNAME {} {0} {name!r} {{user.name}} ${HOME} %{count} $PATH [X31X] [[wiki]] <b> &amp;
@anna @anna@example.org #sunset :smile: /usr/bin ~/a.txt C:\Users\me --force config.yaml snake_case print() \n
1.2.3 192.168.0.1 2020-03-12 555-123-4567 C++ m² H₂O ½ ™ → 👨‍👩‍👧 👍🏽 🇫🇷 1️⃣ Привет 東京 ⟦0⟧ :) `a`
"""


@pytest.mark.parametrize(
    "span", [*SPANS.split(), "{% if a %}", "y = 10", "+33 1 23 45 67 89", "\0", "\ud800", "\x1b[0;32m"], ids=ascii
)
def test_a_span_is_found_whole(span):
    for text in (f"Take {span} now", f"Take ({span})."):
        assert span in [kept.output for kept in find_kept(text, language("en"))] or span == ":)"


@pytest.mark.parametrize(
    "text",
    [
        "It is 50% sure, e.g. in the U.S. at 5 p.m.",
        "A well-known yes/no vote & $5.50, or 1.234.567 €",
        "L’œuf « dur » : 20 °C…",
    ],
)
def test_prose_has_no_spans(text):
    assert find_kept(text, language("fr")) == []


def test_a_footnote_or_a_menus_path_ends_a_sentence():
    assert sentences("It was built.[1] It fell.[2][3] Why?") == ["It was built.", "It fell.", "Why?"]
    assert sentences("See Settings > Privacy if a > b") == ["See Settings", "Privacy if a > b"]


def test_a_quotation_may_end_with_a_number():
    assert find_kept('He said "we have 12" and left', language("en")) == []
