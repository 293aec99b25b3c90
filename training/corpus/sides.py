"""Which column, file or TMX variant holds which language."""

import re
from collections.abc import Sequence
from functools import cache

from models.translator import Direction
from training.corpus.languages import known_codes, primary_code

SOURCE, TARGET = 0, 1
_ROLES = dict.fromkeys(("source", "src", "original"), SOURCE) | dict.fromkeys(
    ("target", "tgt", "trg", "translation", "translated"), TARGET
)
_VARIETY = re.compile(r"(-[a-z0-9]{2,4})+$| ?\(.*\)$")  # a region, a script or a remark
_FILLER = r"(text|sentence|segment|phrase|word|string|translation)s?"
_AROUND_LABEL = re.compile(rf"^{_FILLER}[-. ]|([-/ ]{_FILLER})+$")  # `text_en`, `English words/sentences`
_CLOSE_RELATIVES = 3  # Bosnian may read as Croatian or Serbian


def side_of_language(label: str, direction: Direction) -> int | None:
    """`fr`, `FR-ca`, `fra`, `French`, `français` and `fr_text` all name French."""
    label, tags = _bare(label), [_bare(language) for language in direction]
    if label in tags:
        return tags.index(label)
    label = _VARIETY.sub("", label)
    sides = [side for side in (SOURCE, TARGET) if label in _names(direction[side], direction)]
    return sides[0] if len(sides) == 1 else None


def is_exact(label: str, direction: Direction) -> bool:
    """Whether it names a language with the very region that was asked for."""
    return _bare(label) in map(_bare, direction)


def side_of_role(label: str) -> int | None:
    """`source`, `src_text`, `Target (fr)` and their like."""
    return _ROLES.get(_VARIETY.sub("", _bare(label)))


def names_third_language(label: str, direction: Direction) -> bool:
    """Whether it is plainly the code or the name of neither language. A made-up code may stand for any."""
    codes = known_codes()
    are_known = all(primary_code(language) in codes for language in direction)
    return are_known and _bare(label) in codes and side_of_language(label, direction) is None


def identify_sides(columns: Sequence[str], direction: Direction) -> tuple[int, int] | None:
    """The places of the source and the target among samples of text, where their languages show it."""
    import py3langid

    rankings = [[code for code, _ in py3langid.rank(text)] if any(map(str.isalpha, text)) else [] for text in columns]
    found = [ranking[0] if ranking else None for ranking in rankings]
    wanted = [primary_code(language) for language in direction]
    source, target = (found.index(language) if language in found else None for language in wanted)
    if source is not None and target is not None:
        return (source, target) if source != target else None
    if len(columns) == 2 and found[0] != found[1]:  # one language will do, unless the text speaks against the other
        if source is not None and wanted[TARGET] not in rankings[1 - source][_CLOSE_RELATIVES:]:
            return source, 1 - source
        if target is not None and wanted[SOURCE] not in rankings[1 - target][_CLOSE_RELATIVES:]:
            return 1 - target, target
    return None


def _bare(label: str) -> str:
    return _AROUND_LABEL.sub("", label.strip().casefold().replace("_", "-"))


@cache
def _names(language: str, direction: Direction) -> set[str]:
    """A language's codes, and its names in English and in the two languages of the corpus."""
    from babel import Locale, localedata
    from babel.core import get_global

    code = primary_code(language)
    readers = [Locale(reader) for reader in ("en", *map(primary_code, direction)) if localedata.exists(reader)]
    aliases = [alias for alias, preferred in get_global("language_aliases").items() if preferred == code]
    aliases += {"nb": ["no"], "no": ["nb"]}.get(code, [])  # Bokmål goes by both
    return {_bare(name) for name in (code, *aliases, *(reader.languages.get(code, code) for reader in readers))}
