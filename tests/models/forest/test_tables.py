import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InvalidInput, PasseurError
from models.forest.sequences import Labels
from models.forest.tables.frames import Dialect
from models.forest.tables.reading import read_training
from models.forest.tables.writing import guard, unguard

CLEAN = "sequence,frame,sound,speed,open\na,0,B,0.5,1234.5\na,1,AA,,-2\nb,0,B,1,0.25\n"
CONTENT = [[2, 1], ["B", "AA", "B"], [0.5, None, 1], [1234.5, -2, 0.25]]


@pytest.fixture
def read(tmp_path):
    def read(text, inputs=("sound", "speed"), notes=None, categorical=(), **dialect):
        path = tmp_path / "frames.csv"
        path.write_bytes(text.encode())
        return read_training(path, inputs, [], categorical, Dialect(**dialect), [] if notes is None else notes)[0]

    return read


def content(frames):
    columns = [
        column.cells() if isinstance(column, Labels) else [None if np.isnan(x) else x for x in column]
        for column in frames.sequences.columns.values()
    ]
    return [frames.sequences.lengths.tolist(), *columns]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        CLEAN.replace(",", "\t").replace("-", "−"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1234.5", '"1,234.5"').replace(",,", ",NA,"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n"),
        "\ufeffsep=,\nSound, by frame\n\n" + CLEAN.replace("\nb", "\n,,,,\n\nb"),
        CLEAN.replace("sequence,frame,sound", "Sequence,FRAME,Sound"),
        CLEAN.replace("\nb", "\nsequence,frame,sound,speed,open\nb"),
        "sequence,frame,sound,speed,open\nb,7,B,1,0.25\na,2.0,AA,,-2\na,1,B,0.5,1234.5\n",
        ",sequence,frame,sound,speed,open,remark\n0,a,0,B,0.5,1234.5,\n1,a,1,AA,,-2,blink\n2,b,0,B,1,0.25,\n",
        "sequence,frame,Time (s),sound,speed,open\na,0,0,B,0.5,1234.5\na,1,0.04,AA,,-2\nb,0,0,B,1,0.25\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert content(read(text)) == CONTENT


def test_a_workbook_with_its_frames_on_a_later_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "frames.xlsx"
    book.active.append(["Notes on the recording"])
    sheet = book.create_sheet("Frames")
    for row in [
        ["Take 1"],
        [],
        CLEAN.split()[0].split(","),
        [1, 0, "B", 0.5, 1234.5],
        [1, 1, "AA", None, -2],
        [2, 0, "B", 1, 0.25],
    ]:
        sheet.append(row)
    book.save(path)
    frames = read_training(path, ["s*"], [], [], Dialect(), [])[0]
    assert content(frames) == CONTENT and frames.names.cells() == ["1", "1", "2"]

    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InvalidInput, match=r"several sheets.*'Frames'"):
        read_training(path, ["s*"], [], [], Dialect(), [])
    assert content(read_training(path, ["s*"], [], [], Dialect(sheet="frames"), [])[0]) == CONTENT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (CLEAN + "Total,1,,1.5,1232.75\n", "line 5: 'Total' looks like a summary"),
        (CLEAN.split()[0], "no rows"),
        (CLEAN.replace("speed", "pace"), "no column 'speed'; its columns are: .*'pace'"),
        (CLEAN.replace("open", "speed"), "2 columns named 'speed'"),
        (CLEAN.replace("a,1", "a,0"), "line 3: frame 0 of sequence 'a' is already on line 2"),
        (CLEAN.replace("a,1", "a,1.5"), "line 3: 'frame' is '1.5', not a whole number"),
        (CLEAN.replace("a,1", ",1"), "line 3: 'sequence' is empty"),
        (CLEAN.replace("B,1,", "B,1O,"), "line 4: 'speed' is '1O', which is not a number"),
        (CLEAN.replace("-2", "1_0"), "'1_0', which is not a number"),
        (CLEAN.replace("-2", "inf"), "line 3: 'open' is inf"),
        (CLEAN.replace("0.25", '"0,25"'), "line 4: .* decimal mark is '.'"),
        (CLEAN.replace(".", ","), "line 2 has 7 cells, and the header has 5; with decimal commas"),
        (CLEAN.replace(",0.25", ""), "line 4 has 4 cells"),
        (CLEAN.replace("AA", '"AA'), "line 3: a quotation mark is never closed"),
        ("sound;speed;open\nB;1.234;2\n", "line 2: '1.234' may have a decimal mark or a thousands separator"),
        ("frame,sound,speed,open\n" + "".join(f"{n},B,1,2\n" for n in (0, 33, 67, 100)), "like times"),
    ],
)
def test_a_message_names_the_cause(read, text, message):
    with pytest.raises(InvalidInput, match=message):
        read(text)


def test_the_user_settles_a_doubtful_mark(read):
    assert [content(read("sound;speed;open\nB;1.234;2\n", decimal=mark))[2] for mark in ".,"] == [[1.234], [1234]]


def test_labels_that_differ_only_in_case_are_reported(read):
    notes = []
    assert content(read(CLEAN.replace("AA", "b"), notes=notes))[1] == ["B", "b", "B"]
    assert notes[0].message.endswith("kept apart: 'B', 'b'")


def test_numbers_can_be_labels(read):
    assert content(read(CLEAN, categorical=["speed"]))[2] == ["0.5", "", "1"]


def test_a_short_gap_is_filled_and_a_long_one_cuts(read):
    notes = []
    frames = read("sequence,frame,x,y\n" + "".join(f"a,{n},{n},0\n" for n in (50, 0, 1, 4, 51)), ["x"], notes)
    assert content(frames)[:2] == [[5, 2], [0, 1, None, None, 4, 50, 51]]
    assert frames.places.tolist() == [5, 0, 1, 4, 6]
    assert "before line 5: 1 filled with empty frames, 1 long" in notes[0].message


def test_frames_numbered_in_steps(read):
    notes = []
    assert content(read("sequence,frame,x,y\na,0,1,0\na,40,2,0\na,80,3,0\n", ["x"], notes))[:2] == [[3], [1, 2, 3]]
    assert "steps of 40" in notes[0].message


def test_names_stay_text_in_a_spreadsheet_and_come_back(read):
    frames = read('sequence,frame,x,y\n"=SUM(1,2)",0,1,2\n-3,0,1,\n', ["x"])
    written = "".join(
        frames.to_csv(Dialect(), {"x": frames.sequences.columns["x"]}, ["@y"], frames.sequences.numbers(["y"]))
    )
    assert list(csv.reader(io.StringIO(written))) == [
        ["sequence", "frame", "x", "'@y"],
        ["'=SUM(1,2)", "0", "1.0", "2.0"],
        ["-3", "0", "1.0", ""],
    ]
    again = read(written, ["x"])
    assert again.names.cells() == ["=SUM(1,2)", "-3"] and list(again.sequences.columns) == ["x", "@y"]


@given(st.text("'=+-@1a\t", max_size=5))
def test_guarding_can_be_undone(text):
    assert unguard(guard(text)) == text


@given(position=st.integers(0, len(CLEAN)), junk=st.text(',;"\n\r\0-.e19a ', max_size=4), cut=st.integers(0, 6))
def test_a_damaged_table_is_read_or_refused(tmp_path_factory, position, junk, cut):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(CLEAN[:position] + junk + CLEAN[position + cut :])
    with suppress(PasseurError):
        frames = read_training(path, ["sound"], [], [], Dialect(), [])[0]
        assert len(set(frames.places)) == len(frames.numbers) <= frames.sequences.lengths.sum()
