import asyncio
from collections import Counter

import pytest

from models.errors import InvalidInput
from models.textfiles import read_lines
from models.translator import Direction
from training.corpus import read_pairs
from training.distillation.corpus import Teacher, distil
from training.distillation.filters import Lesson, find_fault
from training.locks import claim

LINES = [f"The {animal} sleeps." for animal in ("cat", "dog", "fox", "owl", "hen", "cow")]


class Backwards:
    """A teacher that spells backwards, two sentences a batch, and can stop part of the way."""

    def __init__(self, batches=None):
        self.batches = batches
        self.asked = []

    async def __call__(self, sources):
        for start in range(0, len(sources), 2):
            if start // 2 == self.batches:
                raise KeyboardInterrupt
            self.asked += sources[start : start + 2]
            yield {source: Lesson(source[::-1]) for source in sources[start : start + 2]}


def run(lines, out, teacher=None, identity="backwards", **options):
    return asyncio.run(distil(lines, Teacher(identity, teacher or Backwards()), out, **options))


def interrupt(out, batches=2):
    with pytest.raises(KeyboardInterrupt):
        run(LINES, out, Backwards(batches))


def rows(lines):
    return [f"{line}\t{line[::-1]}" for line in lines]


@pytest.mark.parametrize("name", ["corpus.tsv", "new/corpus.tsv.gz"])
def test_the_trainer_reads_back_what_was_written(tmp_path, name):
    out = tmp_path / name
    tally = run([" One\ttab\u2028here ", "", " ", '"Quoted", he said', "No\xa0break", "No\xa0break", "28"], out)

    sources = ["One tab here", '"Quoted", he said', "No\xa0break"]
    assert list(read_pairs([out], Direction("en", "de"), columns=["en", "de"])) == [(s, s[::-1]) for s in sources]
    assert (tally.kept, tally.dropped) == (3, Counter({"duplicate": 1, "no words": 1}))
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("torn", [b"", b'["The hen sleeps.", "\xc3', b'["The hen sleeps.", "x", null]', b"\0\0\0"])
def test_a_stopped_run_resumes_without_doing_anything_twice(tmp_path, torn):
    out, teacher = tmp_path / "corpus.tsv", Backwards()
    interrupt(out, batches=1)
    with (tmp_path / "corpus.tsv.partial").open("ab") as journal:
        journal.write(torn)
    interrupt(out, batches=1)
    assert not out.exists()

    assert run(LINES, out, teacher).resumed == 4
    assert teacher.asked == LINES[4:]
    assert list(read_lines(out)) == rows(LINES)


def test_the_text_may_change_between_runs(tmp_path):
    out, changed = tmp_path / "corpus.tsv", ["A new line.", *LINES[:1:-1]]
    interrupt(out)

    assert run(changed, out).resumed == 2
    assert list(read_lines(out)) == rows(changed)


def test_two_teachers_are_never_mixed(tmp_path):
    interrupt(tmp_path / "corpus.tsv")
    with pytest.raises(InvalidInput, match="begun with another teacher"):
        run(LINES, tmp_path / "corpus.tsv", identity="another")
    assert run(LINES, tmp_path / "corpus.tsv").resumed == 4


def test_a_run_that_did_nothing_leaves_nothing(tmp_path):
    interrupt(tmp_path / "corpus.tsv", batches=0)
    with pytest.raises(InvalidInput, match="no text to translate"):
        run(["", " "], tmp_path / "corpus.tsv")
    assert list(tmp_path.iterdir()) == []


def test_two_runs_do_not_share_a_journal(tmp_path):
    with claim(tmp_path / "corpus.tsv"), pytest.raises(InvalidInput, match="another run"):
        run(LINES, tmp_path / "corpus.tsv")


def test_no_file_is_overwritten(tmp_path):
    (precious := tmp_path / "human.tsv").write_text("precious")
    for out, rejects in [(precious, None), (tmp_path / "corpus.tsv", precious)]:
        with pytest.raises(InvalidInput, match="exists already"):
            run(LINES, out, rejects=rejects)
    assert precious.read_text() == "precious"
    with pytest.raises(InvalidInput, match="cannot both be written"):
        run(LINES, tmp_path / "corpus.tsv", rejects=tmp_path / "corpus.tsv")


def test_a_corpus_with_nothing_left_is_an_error(tmp_path):
    with pytest.raises(InvalidInput, match=r"every translation was dropped \(copy\)"):
        run(["level noon"], tmp_path / "corpus.tsv", rejects=tmp_path / "rejects.tsv")
    assert (tmp_path / "rejects.tsv").read_text() == "level noon\tnoon level\tcopy\n"


@pytest.mark.parametrize(
    ("source", "translation", "fault"),
    [
        ("The cat sleeps on the mat.", "Die cat sleeps on the mat.", "copy"),
        ("Angela Merkel is in New York today.", "Angela Merkel ist heute in New York.", None),
        ("THE CAT SLEEPS", "The cat sleeps.", "copy"),
        ("No, no, no!", "Nein, nein, nein!", None),
        ("Hi.", "Guten Tag.", None),
        ("The weather is very good today.", "今天天气很好。", None),
        ("A cat sleeps.", "", "no words"),
        ("A cat sleeps.", "Eine Katze" + " schläft und" * 9, "unlikely length"),
        ("A cat sleeps on the mat while two dogs wait by the door.", "Katze.", "unlikely length"),
    ],
)
def test_faults(source, translation, fault):
    assert find_fault(source, Lesson(translation)) == fault
