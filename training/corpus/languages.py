"""Languages' codes, as users and other tools spell them."""

import re
from functools import cache

_CODE = re.compile(r"([a-z]{2,3})((?:[-_][A-Za-z0-9]{2,8})*)")
_BLEU_TOKENISERS = {"zh": "zh"} | dict.fromkeys(("ja", "th", "lo", "km", "my"), "char")  # scripts without spaces


def code_of(language: str) -> str:
    """`EN` and `English` are `en`, as the service knows it; `PT-BR` is `pt-BR`."""
    return known_codes().get(language.casefold()) or re.sub(r"^[^-_]+", lambda primary: primary[0].lower(), language)


def primary_code(language: str) -> str:
    """`zh_CN` and `zho` are `zh`."""
    code = re.split("[-_]", language.casefold())[0]
    return short_code(code) or code


def short_code(code: str) -> str | None:
    """`deu` is `de`, and `cmn_Hant` is `zh-Hant`. None for what is no language's code, such as `ROMANCE`."""
    from babel.core import get_global

    if not (match := _CODE.fullmatch(code)):
        return None
    language, variety = match.groups()
    alias = str(get_global("language_aliases").get(language, ""))
    return (alias if len(language) == 3 and len(alias) == 2 else language) + variety.replace("_", "-")


def bleu_tokeniser(language: str) -> str:
    """sacreBLEU's name for the one that suits a language, among those that download nothing."""
    return _BLEU_TOKENISERS.get(primary_code(language), "13a")


@cache
def known_codes() -> dict[str, str]:
    """The two-letter codes, by themselves and by their languages' English names."""
    from babel import Locale

    names = {str(code): str(name) for code, name in Locale("en").languages.items()}
    return {label: code for code in names if len(code) == 2 for label in (code, names[code].casefold())}
