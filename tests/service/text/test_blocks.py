"""Wrapped paragraphs and blocks of code."""

import pytest

from service.text.job import Job
from service.text.report import describe
from tests.service.text.support import Scripted, french, rot13, run, scripted

WRAPPED = "The old man who lives next door reads\na very long book about the sea and the\nships that sail on it."


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", " \n", "\n    ", "\n> "])
def test_a_wrapped_sentence_is_read_whole_and_wrapped_again(gap):
    model, text = Scripted(), WRAPPED.replace("\n", gap)
    assert run(model.pipeline(), text).text == rot13(text)
    assert model.seen == [WRAPPED.replace("\n", " ")]


def test_wrapping_changes_no_word_of_a_translation():
    translation = french(WRAPPED)
    assert translation.count("\n") == 2
    assert translation.replace("\n", " ") == french(WRAPPED.replace("\n", " "))


@pytest.mark.parametrize(
    "text",
    [
        "two eggs\nsome flour\na glass of milk.",
        "the old man reads a very long book.\nthe young woman writes a long letter.",
        "the old man reads a very long book\nthe young woman writes a long letter.",
        "The old man reads a very long book,\nthe young woman writes a long letter.",
        "The old man reads a very long book\nThe young woman writes a long letter.",
        "- the old man reads a very long book\n- the young woman writes a long letter.",
        "first: the old man reads a long book\nsecond: the woman writes a long letter.",
    ],
)
def test_lines_that_are_not_wrapped_stay_apart(text):
    model = Scripted()
    run(model.pipeline(), text)
    assert len(set(model.seen)) == len(text.splitlines())


@pytest.mark.parametrize("gap", ["\n", "\r\n  "])
def test_a_break_outlives_a_translation_of_one_word(gap):
    text = f"A cat.\n\nWe will see each other again later.  Good{gap}morning.\n\nA dog."
    translation = scripted(text, lambda source: "Bonjour." if source == "Good morning." else source)
    assert translation.text == f"A cat.\n\nWe will see each other again{gap}later.  Bonjour.\n\nA dog."


def test_markup_and_offsets_follow_a_wrapped_line():
    text = WRAPPED.replace("reads\na very", "[reads\n  a very](1)")
    translation = scripted(text, alignments=True)
    assert translation.text == rot13(text)
    [alignment] = describe(text, translation, Job("en", "fr", alignments=True))["alignments"]
    assert [word["text"] for word in alignment["source"]] == [*WRAPPED[:-1].split(), "."]
    assert [word["text"] for word in alignment["target"]] == [*rot13(WRAPPED[:-1]).split(), "."]


@pytest.mark.parametrize("format", ["text", "html"])
@pytest.mark.parametrize(
    "code",
    [
        "```py\nred house\n\n  green *big* house\n```",
        "    for cat in cats:\n        feed(cat)\n\n    return cats",
        "\ttotal = red + green",
        "    pip install red house",
    ],
)
def test_a_block_of_code_stays(code, format):
    assert scripted(f"A cat:\n\n{code}\n\nA dog.", format=format).text == f"N png:\n\n{code}\n\nN qbt."


@pytest.mark.parametrize(
    "block",
    [
        "    A dog barks.",
        "    two eggs\n    some flour",
        "    - one dog(s)",
        "    the house (see below);",
        "    Price = 5 euros\n    The total is high",
        "    import duties are far too high",
    ],
)
def test_indented_prose_is_translated(block):
    assert scripted(f"A cat:\n\n{block}").text == rot13(f"A cat:\n\n{block}")
