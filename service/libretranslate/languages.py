"""The installed languages, under LibreTranslate's codes and names."""

from functools import cache

from models.catalog import Catalog
from models.errors import UnsupportedLanguagePair
from models.translator import Direction

AUTO = "auto"
_LONG_CODES = {"zh": "zh-Hans", "zt": "zh-Hant", "pb": "pt-BR"}
_STAND_INS = {"iw": "he", "no": "nb"}  # Discourse sends these


def public_code(language: str) -> str:
    return _LONG_CODES.get(language, language)


@cache
def name_of(language: str) -> str:
    from babel import Locale  # on first use: the front process starts sooner

    return str(Locale("en").languages.get(public_code(language).replace("-", "_"), language))


def installed_pair(source: str, target: str, catalog: Catalog) -> tuple[str | None, str]:
    """The catalog's codes for a client's. The source is None if it is to be detected."""
    if source.lower() == AUTO:
        return None, _installed(target, catalog)
    source, target = _installed(source, catalog), _installed(target, catalog)
    try:
        if source != target:
            catalog.legs_for(Direction(source, target))
    except UnsupportedLanguagePair:
        wanted, given = (f"{name_of(language)} ({public_code(language)})" for language in (target, source))
        raise UnsupportedLanguagePair(f"{wanted} is not available as a target language from {given}") from None
    return source, target


def _installed(code: str, catalog: Catalog) -> str:
    languages = {public_code(language).lower(): language for language in catalog.languages}
    spelling = public_code(code.lower()).lower()
    language = languages.get(spelling) or languages.get(_STAND_INS.get(spelling, ""))
    if language is None:
        raise UnsupportedLanguagePair(f"{code} is not supported")
    return language
