from contextlib import nullcontext

import pytest
from click.testing import CliRunner

from models.translator import Direction, Hypothesis
from passeur.cli import main
from tests.service.fakes import InlineEngine, write_fake_model

GERMAN = {
    "A cat sleeps.": "Eine Katze schläft.",
    "A man reads a book.": "Ein Mann liest" + " ein Buch und" * 30,
    "Two dogs run.": "Two dogs run.",
    "The town paid 4,400 euros.": "Die Stadt zahlte 400 Euro.",
}


class Phrasebook:
    def translate(self, sentences, options):
        return [[Hypothesis(GERMAN.get(each, each), cut_short="book" in each)] for each in sentences]


def distill(tmp_path, lines, *options):
    (tmp_path / "text.en").write_text("\r\n".join(lines), encoding="utf-8-sig")
    arguments = [tmp_path / "text.en", "--out", tmp_path / "corpus.tsv", "--source", "en", *options]
    return CliRunner().invoke(main, ["distill", *map(str, arguments)])


@pytest.fixture
def phrasebook(tmp_path, monkeypatch):
    engine = InlineEngine(lambda artifacts: Phrasebook())
    monkeypatch.setattr("service.pooled_engine.open_engine", lambda *_, **__: nullcontext(engine))
    return write_fake_model(tmp_path / "teacher", languages=[Direction("en", "de")]).path


def test_loops_copies_and_lost_numbers_are_left_out(tmp_path, phrasebook):
    result = distill(tmp_path, GERMAN, "--teacher", phrasebook, "--target", "de", "--rejects", tmp_path / "rejects")

    assert (tmp_path / "corpus.tsv").read_text() == "A cat sleeps.\tEine Katze schläft.\n"
    assert [row.split("\t")[0] for row in (tmp_path / "rejects").read_text().splitlines()] == list(GERMAN)[1:]
    assert "Wrote 1 pairs" in result.output
    assert "dropped 3" in result.output


def test_a_paragraph_is_split_into_sentences(tmp_path, phrasebook):
    result = distill(tmp_path, ["A cat sleeps. " * 30], "--teacher", phrasebook, "--target", "de")

    assert (tmp_path / "corpus.tsv").read_text() == "A cat sleeps.\tEine Katze schläft.\n"
    assert "duplicate: 29" in result.output


def test_old_macintosh_line_ends_are_line_ends(tmp_path, phrasebook):
    distill(tmp_path, ["Two dogs run.\rA cat sleeps."], "--teacher", phrasebook, "--target", "de")
    assert (tmp_path / "corpus.tsv").read_text() == "A cat sleeps.\tEine Katze schläft.\n"


def test_a_pair_that_the_teacher_lacks_is_refused(tmp_path, phrasebook):
    result = distill(tmp_path, GERMAN, "--teacher", phrasebook, "--target", "sv")

    assert "does not translate en-sv; its pairs: en-de" in result.output
    assert not list(tmp_path.glob("corpus*"))


def test_the_bundled_model_teaches_through_real_workers(tmp_path):
    result = distill(
        tmp_path, ["The house is red.", "See https://example.org/a today."], "--teacher=en-fr", "--target=fr"
    )

    assert result.exit_code == 0, result.output
    house, link = (row.split("\t")[1] for row in (tmp_path / "corpus.tsv").read_text().splitlines())
    assert "maison" in house
    assert "https://example.org/a" in link
