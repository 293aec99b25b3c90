import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.catalog import Catalog
from models.errors import InvalidInput, LimitExceeded, PasseurError
from models.forest.schema import schema_of
from models.forest.tables.frames import Dialect
from models.forest.tables.reading import read_inputs
from models.forest.textgrid import parse_textgrid
from models.forest.timed_labels import Interval, to_frames
from tests.models.forest.support import TEXTGRID

LIPS = schema_of(Catalog().named("lips"))
ALIGNED = "Begin,End,Label,Type,Speaker\n0,0.12,bin,words,Al\n0,0.08,B,phones,Al\n0.08,0.12,N,phones,Al\n"


def sample(*intervals, rate=None, schema=LIPS, notes=None):
    track = [Interval(*interval) for interval in intervals]
    return to_frames(schema, [track], rate, 1000, [] if notes is None else notes).columns["phoneme"].cells()


def test_a_frame_takes_the_label_at_its_middle_and_silence_between():
    assert sample((0.13, 0.22, "N"), (0.03, 0.09, "B")) == ["SIL", "B", "SIL", "N", "N"]


def test_another_rate_and_a_label_between_frames_are_reported():
    notes = []
    assert sample((0, 0.06, "B"), (0.06, 0.09, "IH"), (0.09, 0.2, "N"), rate=10, notes=notes) == ["B", "N"]
    assert [note.code for note in notes] == ["frame_rate", "short_label"]


@pytest.mark.parametrize(
    ("intervals", "keywords", "error", "message"),
    [
        ([(0, 0.2, "B"), (0.1, 0.3, "N")], {}, InvalidInput, "'B' and 'N' overlap at 0.1"),
        ([(0.2, 0.1, "B")], {}, InvalidInput, "start <= end"),
        ([(0, 1e300, "B")], {}, LimitExceeded, "1,000 frames"),
        ([(0, 1, "B")], {"rate": float("nan")}, InvalidInput, "above 0"),
        ([(0, 1, "B")], {"schema": LIPS.model_copy(update={"frame_rate": None})}, InvalidInput, "frame rate"),
    ],
)
def test_bad_times_are_refused(intervals, keywords, error, message):
    with pytest.raises(error, match=message):
        sample(*intervals, **keywords)


def test_long_and_short_textgrids_agree():
    short = re.sub(r"(?m)^ *(item|intervals) \[.*\n|^ *(?!File|Object)[a-z: ]+ = ", "", TEXTGRID)
    assert "xmin" not in short
    assert parse_textgrid(short, "short") == parse_textgrid(TEXTGRID, "long")
    assert parse_textgrid(TEXTGRID, "long")[2] == (0.16, 0.29, "IH1")
    assert parse_textgrid(TEXTGRID, "long", "Words") == [(0, 0.4, 'say "bin" 2 times!')]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,label", "not a TextGrid"),
        (TEXTGRID[:-40], "cut short"),
        (TEXTGRID.replace("size = 4", "size = 3"), "more tiers or intervals"),
        (TEXTGRID.replace('"words"', '"A - phones"'), "choose a tier among: 'A - phones', 'phones'"),
    ],
)
def test_a_bad_textgrid_is_refused(text, message):
    with pytest.raises(InvalidInput, match=message):
        parse_textgrid(text, "file")


@given(position=st.integers(0, len(TEXTGRID)), junk=st.text('"!\n=-.e19 ', max_size=4), cut=st.integers(0, 9))
def test_a_damaged_textgrid_is_read_or_refused(position, junk, cut):
    with suppress(PasseurError):
        assert len(sample(*parse_textgrid(TEXTGRID[:position] + junk + TEXTGRID[position + cut :], "file"))) <= 1000


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n0,0.08,B\n0.08,0.12,N\n",
        "Phoneme;End;Start\nN;0,12;0,08\nB;0,08;0\n",
        "0\t0.08\tB\n0.08\t0.12\tN\n",
        "Start time (ms),end_ms,Phone\n0,80,B\n80,120,N\n",
        "tmin\ttier\ttext\ttmax\n0\twords\tend\t0.12\n0\tphones\tB\t0.08\n0.08\tphones\tN\t0.12\n",
        ALIGNED,
    ],
)
def test_tables_of_timed_labels(tmp_path, text):
    (tmp_path / "take.txt").write_text(text)
    frames = read_inputs(tmp_path / "take.txt", LIPS, Dialect(), [])
    assert frames.sequences.columns["phoneme"].cells() == ["B", "B", "N"]
    assert (frames.names.cells(), frames.numbers.tolist()) == (["take"] * 3, [0, 1, 2])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("start,duration,phoneme\n0,0.08,B\n", {}, "need one 'start' and one 'end'; its columns are: 'start'"),
        ("start,end,viseme\n0,0.08,B\n", {}, "no column 'label'"),
        (ALIGNED + "1,2,B,phones,Bo\n", {}, "choose a tier among: 'Al - phones', 'Al - words', 'Bo - phones'"),
        (ALIGNED, {"tier": "tones"}, "one tier named 'tones'"),
        ("phoneme\nB\n", {"frame_rate": 50}, "never resampled"),
    ],
)
def test_a_table_is_never_read_as_what_it_is_not(tmp_path, text, options, message):
    (tmp_path / "take.csv").write_text(text)
    with pytest.raises(InvalidInput, match=message):
        read_inputs(tmp_path / "take.csv", LIPS, Dialect(), [], **options)


def test_a_label_is_no_header(tmp_path):
    (tmp_path / "take.txt").write_text("0\t0.04\tB\n0.04\t0.08\tend\n")
    assert read_inputs(tmp_path / "take.txt", LIPS, Dialect(), []).sequences.columns["phoneme"].cells() == ["B", "end"]
