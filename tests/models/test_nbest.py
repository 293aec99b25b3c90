import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InvalidInput
from models.nbest import NBestEntry, format_entry, parse_entry, read_nbest


@pytest.mark.parametrize(
    "line",
    [
        "3 ||| a cat ||| lm= -2 tm= -1 0.5 ||| -4",
        "3||| a cat  ||| lm: -2 tm: -1 0.5 ||| -4",
        "3\t|||\ta cat\t|||\tlm=-2 tm= -1 tm= 5e-1\t|||\t-4 ",
    ],
)
def test_spellings_read_alike(line):
    assert parse_entry(line) == NBestEntry(3, "a cat", {"lm": -2, "tm_0": -1, "tm_1": 0.5}, -4)


@pytest.mark.parametrize("line", ["0 ||| a ||| 0-0 1-1 ||| F0= -1 ||| -1", "0 ||| a ||| F0= -1 ||| -1 ||| 0-0 1-1"])
def test_word_alignments_are_kept_aside(line):
    assert parse_entry(line) == NBestEntry(0, "a", {"F0": -1}, -1, ("0-0 1-1",))


def test_features_and_score_are_optional():
    assert parse_entry("0 ||| ") == NBestEntry(0, "")


def test_numbered_features_are_written_under_one_label():
    entry = NBestEntry(0, "a ||| b", {"tm_0": -1, "tm_1": 2, "word_penalty": 3, "x_1": 4}, -0.25)
    line = format_entry(entry)
    assert line == "0 ||| a &#124;&#124;&#124; b ||| tm= -1 2 word_penalty= 3 x_1= 4 ||| -0.25"
    assert parse_entry(line) == entry


@pytest.mark.parametrize("line", ["a cat", "-1 ||| a", "0 ||| a ||| lm= nan ||| 1", "0 ||| a ||| lm= 1 ||| high"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "list").write_text(f"0 ||| fine\n\n{line}\n")
    with pytest.raises(InvalidInput, match="line 3"):
        list(read_nbest(tmp_path / "list"))


@given(st.lists(st.sampled_from(["0", "|||", " ", "lm=", "=", ":", "1e999", "-1", "0-0", "\0", "٣", "é"])).map("".join))
def test_any_line_is_read_or_refused(line):
    try:
        entry = parse_entry("0 |||" + line)
    except InvalidInput:
        return
    assert parse_entry(format_entry(entry)).text == entry.text


def test_other_tools_lists_survive_a_round_trip(shared):
    paths = sorted((shared / "data/formats").glob("*.nbest"))
    assert len(paths) == 4
    for path in paths:
        for entry in read_nbest(path):
            assert entry.features
            assert parse_entry(format_entry(entry)) == entry
