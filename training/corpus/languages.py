"""Which column, file or TMX variant holds which language."""

import re
from collections.abc import Sequence
from functools import cache

from models.translator import Direction

SOURCE, TARGET = 0, 1
_ROLES = {
    "source": SOURCE,
    "src": SOURCE,
    "original": SOURCE,
    "target": TARGET,
    "tgt": TARGET,
    "trg": TARGET,
    "translation": TARGET,
}


def side_of_language(label: str, direction: Direction) -> int | None:
    """`fr`, `FR-ca`, `fra`, `French` and `français` all name French."""
    label = _normalise(label)
    tags = [_normalise(language) for language in direction]
    if label in tags:
        return tags.index(label)
    label = re.sub(r"(-[a-z0-9]{2,4}| \(.*\))$", "", label)  # a region or a script
    sides = [side for side in (SOURCE, TARGET) if label in _names(direction[side], direction)]
    return sides[0] if len(sides) == 1 else None


def side_of_role(label: str) -> int | None:
    """`source`, `src_text`, `Target text` and their like."""
    return _ROLES.get(re.sub(r"[- ](text|sentence|segment)$", "", _normalise(label)))


def identify_sides(columns: Sequence[str], direction: Direction) -> tuple[int, int] | None:
    """The places of the source and the target among samples of text, where their languages show it."""
    import py3langid

    found = [py3langid.classify(text)[0] if any(map(str.isalpha, text)) else None for text in columns]
    wanted = [_primary(language) for language in direction]
    source, target = (found.index(language) if language in found else None for language in wanted)
    if source is not None and target is not None:
        return (source, target) if source != target else None
    known = {language for language, _ in py3langid.rank("a")}
    if len(columns) == 2 and found[0] != found[1] and not known.issuperset(wanted):  # one known language will do
        if source is not None:
            return source, 1 - source
        if target is not None:
            return 1 - target, target
    return None


def _normalise(label: str) -> str:
    return label.strip().casefold().replace("_", "-")


def _primary(language: str) -> str:
    return _normalise(language).partition("-")[0]


@cache
def _names(language: str, direction: Direction) -> set[str]:
    """A language's codes, and its names in English and in the two languages of the corpus."""
    from babel import Locale, localedata
    from babel.core import get_global

    code = _primary(language)
    readers = [Locale(reader) for reader in ("en", *map(_primary, direction)) if localedata.exists(reader)]
    aliases = [alias for alias, preferred in get_global("language_aliases").items() if preferred == code]
    return {_normalise(name) for name in (code, *aliases, *(reader.languages.get(code, code) for reader in readers))}
