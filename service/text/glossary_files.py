"""Glossaries as files: a JSON object, or a table as a spreadsheet saves it."""

import csv
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from models.errors import InvalidInput
from models.textfiles import read_lines
from service.errors import NotFound
from service.text.glossary import Glossary

SUFFIXES = (".csv", ".tsv", ".txt", ".json")
_DELIMITERS = "\t;,|"
_TERM_HEADINGS, _TRANSLATION_HEADINGS = ("term", "source"), ("translation", "target")
_ROWS_ABOVE_A_HEADER = 10


def named_glossary(folder: Path | None, name: str, source: str | None, target: str) -> Glossary:
    """A name is only compared with those of the folder's files, so it may come from a request."""
    paths = {path.stem: path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES} if folder else {}
    if name not in paths:
        raise NotFound(f"there is no glossary '{name}'; the glossaries are: {', '.join(paths) or 'none'}")
    status = paths[name].stat()
    try:
        return _read_unless_unchanged(paths[name], source, target, (status.st_mtime_ns, status.st_size))
    except InvalidInput as error:
        raise InvalidInput(str(error).replace(str(paths[name]), paths[name].name)) from None


def read_glossary(path: Path, source: str | None, target: str) -> Glossary:
    """A table has two columns, term and translation, or a header that names a language for each column."""
    lines = [part for line in read_lines(path) for part in line.split("\r")]  # Excel for Mac ends rows with CR
    try:
        if path.suffix.lower() == ".json":
            return Glossary(TypeAdapter(dict[str, str]).validate_json("\n".join(lines)))
        return Glossary(_terms(_rows(lines), source, target))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        raise InvalidInput(f'{path} must hold a JSON object such as {{"term": "translation"}} ({cause})') from None
    except (InvalidInput, csv.Error) as error:
        raise InvalidInput(f"{path}: {error}") from None


@lru_cache(maxsize=32)
def _read_unless_unchanged(path: Path, source: str | None, target: str, version: object) -> Glossary:
    return read_glossary(path, source, target)


def _rows(lines: Sequence[str]) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, with their line numbers, cut at the delimiter that fits the most."""

    def cut(delimiter: str) -> list[tuple[int, list[str]]]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        return [(number, row) for number, row in rows if any(row) and not row[0].startswith(("# ", "sep="))]

    return max(map(cut, _DELIMITERS), key=lambda rows: sum(len(row) > 1 for _, row in rows))


def _terms(rows: list[tuple[int, list[str]]], source: str | None, target: str) -> dict[str, str]:
    for place, (_, row) in enumerate(rows[:_ROWS_ABOVE_A_HEADER]):
        if columns := _columns(row, source, target):
            sources, translation = columns
            width = max(*sources, translation) + 1
            table = [(number, cells + [""] * width) for number, cells in rows[place + 1 :] if cells != row]
            return _distinct(
                [(number, cells[column], cells[translation]) for number, cells in table for column in sources]
            )
    entries = []
    for number, row in rows:
        cells = [cell for cell in row if cell]
        if len(cells) == 2:
            entries.append((number, cells[0], cells[1]))
        elif entries or len(cells) > 2:  # one cell above all entries is a title
            raise InvalidInput(
                f"line {number} should have a term and its translation, or the table a header such as 'en,fr'"
            )
    return _distinct(entries)


def _columns(row: Sequence[str], source: str | None, target: str) -> tuple[list[int], int] | None:
    """If the row is a header: the columns of terms, and that of translations."""
    headings = [_heading(cell) for cell in row]
    if "term" in headings and "translation" in headings:
        return [headings.index("term")], headings.index("translation")
    languages = [heading for heading in headings if heading not in (None, "term", "translation")]
    if len(set(languages)) < 2 or not {source, target} & set(languages):
        return None
    if source not in (None, *languages) or target not in languages:
        raise InvalidInput(f"it has the languages {', '.join(map(str, languages))}, and not {source or 'any'}-{target}")
    wanted = [source] if source else set(languages) - {target}
    return [column for column, heading in enumerate(headings) if heading in wanted], headings.index(target)


def _heading(cell: str) -> str | None:
    """ "term", "translation", or a language's code."""
    name = " ".join(re.sub(r"\(.*\)|[-_][A-Za-z]{2}$", "", cell[:60]).lower().split())
    if name.partition(" ")[0] in _TERM_HEADINGS:
        return "term"
    return "translation" if name.partition(" ")[0] in _TRANSLATION_HEADINGS else _language_codes().get(name)


@lru_cache(maxsize=1)
def _language_codes() -> dict[str, str]:
    from babel import Locale

    names = [
        (name.lower(), code)
        for written_in in ("en", "fr", "de", "es")
        for code, name in Locale(written_in).languages.items()
    ]
    return {key: code for name, code in names if len(code) == 2 for key in (name, code)}


def _distinct(entries: Sequence[tuple[int, str, str]]) -> dict[str, str]:
    terms: dict[str, str] = {}
    for number, term, translation in entries:
        if term and translation and terms.setdefault(term, translation) != translation:
            raise InvalidInput(f"line {number} gives '{term}' a second translation, after '{terms[term]}'")
    if not terms:
        raise InvalidInput("it has no terms: each row needs a term and its translation")
    return terms
