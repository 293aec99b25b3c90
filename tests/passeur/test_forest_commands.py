import csv
import io
import re

import numpy as np
import pytest
from click.testing import CliRunner

from models.artifact import Artifact
from models.forest.loading import load
from models.forest.tables.frames import Dialect, Frames
from passeur.cli import main
from tests.models.forest.support import INPUTS, OUTPUTS, TEXTGRID, TEXTGRID_FRAMES, speech

DATA = speech([40] * 20)


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def write(path, outputs):
    frames = Frames.numbered(DATA, [f"take{n:02}" for n in range(20)])
    path.write_text("".join(frames.to_csv(Dialect(), {name: DATA.columns[name] for name in INPUTS}, OUTPUTS, outputs)))
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write(tmp_path_factory.mktemp("forest") / "frames.csv", DATA.numbers(OUTPUTS))


@pytest.fixture(scope="module")
def model(table):
    run("train", "forest", table, "--inputs=sound,speed", "--trees=1", "--dev", table, "--out", table.parent / "model")
    return table.parent / "model"


def test_predict_answers_each_row_in_the_files_order(table, model):
    header, *lines = table.read_text().splitlines()
    forwards = rows(run("predict", table, "--model", model).stdout)
    assert list(forwards[41].items())[:2] == [("sequence", "take01"), ("frame", "1")]
    assert [[float(row[name]) for name in OUTPUTS] for row in forwards] == load(Artifact.open(model)).predict(
        DATA, []
    ).tolist()
    backwards = run("predict", "-", "--model=model", "--models", model.parent, stdin="\n".join([header, *lines[::-1]]))
    assert rows(backwards.stdout) == forwards[::-1]


def test_predict_warns_on_standard_error(model):
    result = run("predict", "-", "--model", model, stdin="sequence,frame,sound,speed\na,0,ZH,1\na,1,B,1\na,3,B,1\n")
    assert [row["frame"] for row in rows(result.stdout)] == ["0", "1", "3"]
    assert "gaps in its frame numbers" in result.stderr and "unseen in training ('ZH')" in result.stderr


def test_no_rows_give_only_a_header(model):
    assert (
        run("predict", "-", "--model", model, stdin="sequence,frame,sound,speed\n").stdout
        == "sequence,frame,open,wide\n"
    )


def test_a_textgrid_is_its_frames(tmp_path):
    (tmp_path / "1.TextGrid").write_text(TEXTGRID)
    frames = run("predict", "-", "--model=lips", stdin="\n".join(["phoneme", *TEXTGRID_FRAMES]))
    assert run("predict", tmp_path / "1.TextGrid", "--model=lips").stdout == frames.stdout


def test_evaluate_agrees_with_the_card(table, model, tmp_path):
    report = run("evaluate", table, "--model", model, "--plot", tmp_path / "curves.svg", "--sequence=take03").stdout
    errors = {line.split()[0]: float(line.split()[2]) for line in report.splitlines()[2:]}
    assert errors["all"] == pytest.approx(Artifact.open(model).manifest.scores["dev_mse"], rel=1e-3)
    assert errors["all"] == pytest.approx((errors["open"] + errors["wide"]) / 2, rel=1e-3)
    assert "take03" in (tmp_path / "curves.svg").read_text()


def test_the_tree_and_its_importances_name_columns_and_offsets(model, tmp_path):
    outline = run("explain", "tree", "--model", model, "--depth=2", "--plot", tmp_path / "tree.svg").stdout
    assert outline.startswith("800 windows: open = ") and re.search(r"sound\[t\S*\] (not )?in \{", outline)
    assert sum(map(int, re.findall(r"->  (\d+) windows", outline))) == 800
    assert "speed[t" in (tmp_path / "tree.svg").read_text()

    header, _, *lines = run(
        "explain", "importance", "--model", model, "--plot", tmp_path / "map.png"
    ).stdout.splitlines()
    shares = {
        line.split()[0]: dict(zip(header.split()[1:], map(float, line.split()[1:]), strict=True)) for line in lines
    }
    assert shares["all"].pop("all") == 100
    assert max(shares["speed"].keys() - {"all"}, key=shares["speed"].get) == "t+2"


def test_the_leaves_on_a_path_average_to_the_prediction(table, model):
    path = run("explain", "path", table, "--model", model, "--sequence=take01", "--frame=9", "--columns=open").stdout
    *leaves, total = map(float, re.findall(r"open = (\S+)", path))
    predicted = float(rows(run("predict", table, "--model", model).stdout)[49]["open"])
    assert len(leaves) == 5
    assert np.mean(leaves) == pytest.approx(total, abs=1e-3) == pytest.approx(predicted, abs=1e-3)


def test_the_user_gets_the_shifts_and_the_repaired_data(tmp_path):
    truth = DATA.numbers(OUTPUTS)
    damaged = truth.copy()
    damaged[42:80], damaged[5, 0] = truth[40:78], np.nan
    table, fixed = write(tmp_path / "damaged.csv", damaged), tmp_path / "fixed.csv"
    run(
        "train",
        "forest",
        table,
        "--inputs=s*",
        "--trees=9",
        "--max-shift=3",
        "--repaired",
        fixed,
        "--out",
        tmp_path / "m",
    )
    shifts = {
        row["sequence"]: row["shift"] for row in rows((tmp_path / "m/shifts.csv").read_text()) if row["shift"] != "0"
    }
    assert shifts == {"take01": "2"}
    repaired = np.array([float(row["open"]) for row in rows(fixed.read_text())])
    assert repaired[40:78].tolist() == truth[40:78, 0].tolist()
    assert repaired[5] == pytest.approx(truth[5, 0], abs=1)


def test_mistakes_are_named(table, model, tmp_path):
    train = ("train", "forest", table, "--out", tmp_path / "m")
    assert "would overwrite" in run(*train, "--inputs=sound", "--repaired", table, status=1).stderr
    assert "--min-leaf" in run(*train, "--inputs=sound", "--min-leaf=0", status=2).stderr
    assert "no column 'pitch'" in run(*train, "--inputs=pitch", status=1).stderr
    assert "names no column" in run(*train, "--inputs=,", status=1).stderr
    assert "both an input and an output" in run(*train, "--inputs=open", "--outputs=open", status=1).stderr
    assert not (tmp_path / "m").exists()
    assert "translates text" in run("predict", table, "--model=en-fr", status=1).stderr
    assert "no frame 99" in run("explain", "path", table, "--model", model, "--frame=99", status=1).stderr
    assert "no tree 2" in run("explain", "tree", "--model", model, "--tree=2", status=1).stderr
