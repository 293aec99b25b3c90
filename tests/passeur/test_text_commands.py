import json
import subprocess
import sys
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from models.nbest import parse_entry
from passeur.cli import main
from tests.service.text.support import Scripted, bundled, rot13

EN_FR = ["--source", "en", "--target", "fr"]


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None, status=0, engine=None):
        engine = engine or Scripted().engine()
        monkeypatch.setattr("service.pooled_engine.open_engine", lambda *_, **__: nullcontext(engine))
        result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_one_line_for_each_line(run):
    text = "A cat.\r\n\r\n  two\u2028parts\n" + "".join(f"Line {number}\n" for number in range(1500)) + "No end"
    assert run("translate", *EN_FR, stdin=text.encode()).stdout_bytes == rot13(text).encode()


def test_lines_before_an_unreadable_one_are_not_lost(run):
    result = run("translate", *EN_FR, stdin=b"A cat.\ncaf\xe9\n", status=1)
    assert result.stdout == "N png.\n"
    assert "line 2" in result.stderr


def test_warnings_name_their_line(run):
    assert run("translate", *EN_FR, stdin="1\nA cat.\n", engine=Scripted(lambda _: "").engine()).stderr.startswith(
        "line 2: "
    )


def test_raw_lines_bypass_the_pipeline(run):
    assert run("translate", *EN_FR, "--raw", stdin="- See www.a.org\n").stdout == "- Frr jjj.n.bet\n"


def test_a_files_suffix_gives_its_format(run, tmp_path):
    (tmp_path / "page.HTML").write_text("<p class=cat>A big\ncat</p>\n")
    (tmp_path / "terms.tsv").write_text("cat\tmatou\n")
    assert run("translate", "page.HTML", *EN_FR, "--glossary", "terms.tsv").stdout == "<p class=cat>N ovt matou</p>\n"


def test_alignments_as_json_and_as_a_picture(run, tmp_path):
    result = run("translate", *EN_FR, "--alignments", "--heat-map", "map.svg", stdin="A $cat$.\n")
    assert json.loads(result.stdout)["alignments"][0]["weights"][0][0] == 1
    assert "png" in (tmp_path / "map.svg").read_text()


def test_rescoring_an_n_best_list_gives_its_scores(run, tmp_path):
    (tmp_path / "source").write_text("The cat sleeps. It rains.\n\nSee www.example.org.\n")
    (tmp_path / "list").write_bytes(
        run("translate", "source", *EN_FR, "--n-best", 3, engine=bundled().engine).stdout_bytes
    )
    before = [parse_entry(line) for line in (tmp_path / "list").read_text("utf-8").splitlines()]
    after = map(parse_entry, run("rescore", "source", "list", *EN_FR, engine=bundled().engine).stdout.splitlines())
    assert [entry.segment for entry in before] == [0, 0, 0, 1, 2, 2, 2]
    assert [(entry.text, pytest.approx(entry.score)) for entry in before] == [
        (entry.text, entry.score) for entry in after
    ]


def test_rescoring_a_tokenised_list_in_any_order(run, tmp_path):
    (tmp_path / "source").write_text("The water is cold .\nNothing\nYes .\n")
    lines = [
        "0 ||| le feu est chaud . ||| lm: -1 ||| -1",
        "2 ||| Oui . ||| lm: 0 ||| 0",
        "0 ||| L&apos; eau est fro@@ ide . ||| lm: -2 ||| -2",
    ]
    (tmp_path / "list").write_text("\n".join(lines))
    arguments = ["rescore", "source", "list", *EN_FR, "--best", "--detokenize"]
    result = run(*arguments, engine=bundled().engine)
    assert result.stdout == "L&apos; eau est fro@@ ide .\n\nOui .\n"
    assert "line 2" in result.stderr
    assert run(*arguments, "--weights", '{"lm": 1}').stdout.startswith("le feu")
    (tmp_path / "source").write_text("One line\n")
    assert "segment 2" in run(*arguments, status=1).stderr


def test_bleu_counts_empty_lines_and_refuses_other_lengths(run, tmp_path):
    (tmp_path / "reference").write_text("the cat is on the mat\nthe dog is in the yard\n")
    report = json.loads(run("bleu", "-", "reference", "--json", stdin="the cat is on the mat\n\n").stdout)
    assert (report["precisions"], round(report["score"], 2)) == ([100] * 4, 36.79)
    assert run("bleu", "reference", "reference").stdout.startswith("BLEU = 100.00")
    assert "has 1 lines, but reference has 2" in run("bleu", "-", "reference", stdin="a\n", status=1).stderr


def test_a_typed_line_is_answered_at_once_and_a_closed_reader_ends_the_command():
    command = [sys.executable, "-m", "passeur", "translate", *EN_FR]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(b"The house is red.\n")
        assert process.stdout.readline() == b"La maison est rouge.\n"
        process.stdout.close()
        process.stdin.write(b"The dog sleeps.\n")
        assert (process.wait(60), process.stderr.read()) == (1, b"")
