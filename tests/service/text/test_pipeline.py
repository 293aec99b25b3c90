import asyncio
import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.catalog import Catalog
from models.errors import UnsupportedLanguagePair
from models.translator import Direction
from service.text.glossary import Glossary
from service.text.job import Job
from service.text.pipeline import Pipeline
from service.text.report import describe
from tests.service.fakes import write_fake_model
from tests.service.text.support import Scripted, rot13, run, scripted

SCRAPS = (
    "cat|The dog|NOT|RED HOUSE|Łódź|iPhone|1,001|-5|14:05|%s|%d|{a}|www.a.org|⟦0⟧|⟦|🍲|東京|e\u0301|²|NaN|"
    " |  |\n|\r\n|\r|\t|. |, |!|'|’|\"|«|»|(|)|- |*|**|_|`|```|[|](a)|\0|\ud800|\ufffc|\ufffd|\u2028|\xad|\U000f0000|"
    "<b>|</b>|<p>|</p>|<a href='x'>|</a>|<br>|<code>|</code>|<!--|-->|<|>|&amp;|&|<img>|<sup>|</sup>|<script>"
)
texts = st.lists(st.sampled_from(SCRAPS.split("|")) | st.text(max_size=3), max_size=25).map("".join)


def shuffling(text):
    return [" ".join(text.split()[::-1]), text + " x", ""]


def careless(text):
    return re.sub(r"[^a-z ]", "", text)


models = st.sampled_from([rot13, shuffling, careless])


@settings(max_examples=200)
@given(texts, models, st.sampled_from([None, 3]))
def test_any_text_keeps_its_lines_and_its_spans(text, write, n_best):
    text = f"Use {{x_9}} here\n{text}"
    job = Job("en", "fr", n_best=n_best, alignments=True, glossary=Glossary({"cat": "matou"}))
    [translation] = asyncio.run(Scripted(write).pipeline().translate([text], job))
    for alternative in translation.alternatives:
        assert re.findall("[\r\n\u2028]", alternative.text) == re.findall("[\r\n\u2028]", text)
        for span in ("{x_9}", "🍲", "\0", "\ud800", "東京", "⟦"):
            assert alternative.text.count(span) == text.count(span)
    for alignment in describe(text, translation, job)["alignments"]:
        assert all(0 <= word["start"] <= word["end"] <= len(text) for word in alignment["source"])


@settings(max_examples=200)
@given(texts, models)
def test_any_html_keeps_its_tags(html, write):
    from turbohtml import tokenize

    def tags(text):
        return sorted(token.source for token in tokenize(text, capture_source=True) if token.tag)

    assert tags(scripted(html, write, format="html").text) == tags(html)


@given(texts)
def test_any_text_has_a_language(text):
    assert scripted(text, source=None).source in ("en", "fr")


@pytest.mark.parametrize(
    ("format", "unit"),
    [
        ("text", "- Cat {} sleeps. A **big. Red** dog!\n"),
        ("text", "Cat {} is up. "),
        ("text", "Cat {} sleeps. The old man who lives\nnext door reads a long book. It is\nvery good.\n\n"),
        ("text", "Cat {}:\n```\nred house\n\ngreen house\n```\n| Cat | 1,500 |\n"),
        ("html", "<p>Cat <b>{}. A</b> dog.</p>\n"),
    ],
)
def test_a_stream_adds_up_to_the_whole(format, unit):
    texts = ["".join(map(unit.format, range(300))), "", "A cat."]
    pipeline, job = Scripted().pipeline(), Job("en", "fr", format=format)

    async def both():
        return await pipeline.translate(texts, job), [part async for part in pipeline.stream(texts, job)]

    whole, parts = asyncio.run(both())
    joined = ["".join(part.translation.text for part in parts if part.item == item) for item in range(3)]
    assert joined == [translation.text for translation in whole]
    assert len(parts) > 5
    assert parts[0].done < parts[-1].done == parts[-1].total


def test_a_stream_finds_each_sentence_once(monkeypatch):
    searched = []
    monkeypatch.setattr("service.text.layout.find_kept", lambda line, _: searched.append(line) or [])

    async def stream():
        return [part async for part in Scripted().pipeline().stream(["A cat sleeps.\n" * 300], Job("en", "fr"))]

    assert len(asyncio.run(stream())) > 1
    assert len(searched) == 300


@pytest.mark.parametrize("text", ["A cat.", "A cat. A dog.\n- An **owl**."])
def test_each_alternative_of_a_sentence_is_scored_once(text):
    scored = []

    class Counting(Scripted):
        def translate(self, sentences, options):
            assert not options.scores
            return super().translate(sentences, options)

        def score(self, segments, direction):
            scored.extend((source, each) for source, texts in segments for each in texts)
            return super().score(segments, direction)

    model = Counting(lambda shown: [f"{word} {shown.lower()}" for word in ("Un", "Ce", "Le")])
    scores = [each.score for each in run(model.pipeline(), text, n_best=3).alternatives]
    assert len(scored) == len(set(scored)) == 3 * text.count(".")
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)


def test_alternatives_are_the_best_whole_texts():
    def write(text):
        return [f"{word} {text.lower()}" for word in ("Un", "Ce", "Le")]

    translation = run(Scripted(write, can_score=False).pipeline(), "Cat.\n - Dog. Owl.", n_best=10)
    sums = sorted((-3.0 - sum(ranks) for ranks in itertools.product(range(3), repeat=3)), reverse=True)
    assert [each.score for each in translation.alternatives] == sums[:10]
    assert [each.features["rank"] for each in translation.alternatives] == [-3 - total for total in sums[:10]]
    assert len({each.text for each in translation.alternatives}) == 10
    assert translation.text == "Un cat.\n - Un dog. Un owl."


def test_alignments_point_into_the_callers_texts():
    text = "🍲 A **cat**.\n  See  https://a.org/b now."
    job = Job("en", "fr", alignments=True)
    found = describe(text, scripted(text, alignments=True), job)["alignments"]
    assert [[word["text"] for word in each["source"]] for each in found] == [
        ["A", "cat", "."],
        ["See", "https://a.org/b", "now", "."],
    ]
    assert [word["text"] for word in found[1]["target"]] == ["Frr", "https://a.org/b", "abj", "."]


def test_a_pair_without_a_model_goes_through_english(tmp_path):
    write_fake_model(tmp_path / "german", languages=[Direction("en", "de")])
    model = Scripted()
    pipeline = Pipeline(model.engine(), Catalog([tmp_path]))
    translation = run(pipeline, "Voir www.a.org ici", "fr", "de", n_best=1, alignments=True)
    assert (translation.text, translation.model, translation.via) == ("Voir www.a.org ici", "en-fr>german", "en")
    assert model.seen[:2] == ["Voir ⟦0⟧ ici", "Ibve ⟦0⟧ vpv"]
    assert translation.alignments()[0].weights[1] == pytest.approx([0, 1, 0], abs=1e-6)
    with pytest.raises(UnsupportedLanguagePair, match="de-fr"):
        run(pipeline, "Hallo", "de", "fr")


def test_a_language_that_is_not_installed_is_told():
    translation = scripted("Das ist ein schönes Haus, und ich wohne seit vielen Jahren darin.", source=None)
    assert [(warning.code, "'de'" in warning.message) for warning in translation.warnings] == [("language", True)]
