import gzip

import pytest

from models.errors import InvalidInput
from models.textfiles import read_lines


def test_only_a_line_feed_ends_a_line(tmp_path):
    path = tmp_path / "text.GZ"
    path.write_bytes(gzip.compress("\ufeffone\r\ntwo\u2028and\rmore\n\nlast".encode()))
    assert list(read_lines(path)) == ["one", "two\u2028and\rmore", "", "last"]
    assert next(read_lines(path, keep_ends=True)) == "one\r\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "one\ncafé\n".encode("latin-1"), "line 2.*UTF-8"),
        ("a.txt", "one\ntwo\n".encode("utf-16-le"), "line 1.*UTF-8"),
        ("a.txt", "\none\n".encode("utf-16-le"), "line 2.*UTF-8"),
        ("a.gz", gzip.compress(b"one\n")[:-5], "cannot be read"),
    ],
    ids=["not UTF-8", "UTF-16", "UTF-16 after an empty line", "cut short"],
)
def test_an_unreadable_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidInput, match=f"{name}.*{message}"):
        list(read_lines(tmp_path / name))
