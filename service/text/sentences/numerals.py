"""Numbers as each language writes them: 1,001 is a thousand and one in English, and a little over one in French."""

import re
from typing import NamedTuple

from service.text.languages import Language, Languages
from service.text.spans import Kept

_NUMBER = re.compile(
    r"""(?P<sign>(?<![^\s(])[-−])?(?:
        (?P<hours>[0-9]{1,2})(?::|\s?h\s?|\.(?=\d\d\s?(?i:[ap]\.?m\b)))(?P<minutes>[0-5][0-9])(?![0-9])
      | (?P<digits>[1-9][0-9]{0,2}(?:\s[0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*)
    )""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([\s.,])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_DECIMAL = re.compile(r"([0-9]+)[.,]([0-9]+)")
_HALF_DAY = {
    "en": re.compile(r"\s?(?:(?P<morning>a)|p)(?:m\b|\.m\b(?:\.(?!$))?)", re.IGNORECASE),  # not the final full stop
    "fr": re.compile(r"(?:\s?h(?:eures?)?|(?<=[h\s:]\d\d)) (?:du soir|de l['’]après-midi)\b"),
}
_LABEL = re.compile(
    r"(?:(?i:\b(?:v|version|release|section|chapter|chapitre|figure|table|article|paragraphe?))|\w [a-z]?[A-Z]\w+) ?$"
)
MILLIONS = r"(?:[mb]|tr)il+(?:i[oó]|iard|j[oa]|h[ãõ]|[oó]n)"  # as the known languages of the Latin script begin them
_AMOUNT_AFTER = re.compile(r" ?(?:%|[mb]illi|per)")
_UNIT_AFTER = re.compile(r"\s?([$€£%]|h\b)")
_MAGNITUDE_AFTER = re.compile(rf"[^\W\d]|\s{MILLIONS}", re.IGNORECASE)


class Number(NamedTuple):
    match: re.Match[str]
    values: tuple[str, ...]  # a time of day has two, and its hour is of the 24-hour clock
    half_day: re.Match[str] | None = None  # its a.m. or p.m.


def read_numbers(text: str, language: Language) -> list[Number]:
    numbers = []
    for match in _NUMBER.finditer(text):
        values = _values(match, language)
        half_day = _HALF_DAY[language.code].match(text, match.end()) if language.code in _HALF_DAY else None
        if half_day and len(values[0]) <= 2 and values[0].isdigit():
            numbers.append(Number(match, (_hour(int(values[0]), half_day), *values[1:]), half_day))
        else:
            numbers.append(Number(match, values))
    return numbers


def _values(match: re.Match[str], language: Language) -> tuple[str, ...]:
    if match["hours"]:
        hour = str(int(match["hours"]))
        return (hour,) if match["minutes"] == "00" else (hour, match["minutes"])
    whole, fraction = _parse(match["digits"], language)
    if len(whole) == 2 and not fraction:  # a day or an hour may be written 05
        whole = whole.removeprefix("0")
    sign = "-" if match["sign"] else ""
    return (f"{sign}{whole}.{fraction}" if fraction else sign + whole,)


def _hour(hour: int, half_day: re.Match[str]) -> str:
    """15 a.m. is no hour, and so equals none."""
    is_late = half_day.lastgroup != "morning"
    if hour <= 12:
        return str(hour % 12 + (12 if is_late else 0))
    return str(hour) if is_late else f"{hour} a.m."


def _parse(digits: str, language: Language) -> tuple[str, str]:
    """The digits before and after the decimal mark. What is no number, such as 1,2,3, is all before it."""
    if digits.isdigit():
        return digits, ""
    grouped = _GROUPED.fullmatch(digits)
    if grouped and (grouped[2] != language.decimal_mark or digits.count(grouped[2]) > 1 or grouped[3]):
        return grouped[1].replace(grouped[2], ""), grouped[3] or ""
    decimal = _DECIMAL.fullmatch(digits)
    return (decimal[1], decimal[2]) if decimal else (digits, "")


def find_unit(number: Number) -> tuple[str, int, int]:
    """The sign that goes with a number, if any, and the place of the two together."""
    text, (start, end) = number.match.string, number.match.span()
    if number.half_day:
        return "", start, number.half_day.end()
    if text.endswith(("$", "€", "£"), 0, start):
        return text[start - 1], start - 1, end
    after = _UNIT_AFTER.match(text, end)
    return (after[1], start, after.end()) if after else ("", start, end)


def keep_number(number: Number, languages: Languages) -> Kept:
    """With its unit: a model would drop a sign beside a placeholder, or make "a.m." of the h of "15 h"."""
    (unit, start, end), digits = find_unit(number), write_number(number, languages)
    text, is_english = number.match.string, languages.target.code == "en"
    is_qualified = text[start - 1 : start].isalpha() or _MAGNITUDE_AFTER.match(text, end)  # US$4, $4bn
    if unit in ("$", "€", "£") and (is_english or is_qualified):
        return Kept(start, end, unit + digits)
    return Kept(start, end, digits + unit if is_english and unit == "%" else f"{digits} {unit}".rstrip())


def write_number(number: Number, languages: Languages) -> str:
    match, (source, target) = number.match, languages
    if number.half_day:
        hour = number.values[0]
        return f"{hour}:{match['minutes'] or '00'}" if hour.isdigit() else match[0] + number.half_day[0]
    if match["hours"]:
        return f"{match['sign'] or ''}{match['hours']}:{match['minutes']}"
    whole, fraction = _parse(match["digits"], source)
    if is_label(number) or not (source.decimal_mark and target.decimal_mark and whole.isdigit()):
        return match[0]
    if not match["digits"].startswith(whole):
        first = len(whole) % 3 or 3
        whole = target.group_mark.join([whole[:first], *re.findall("...", whole[first:])])
    return (match["sign"] or "") + whole + (target.decimal_mark + fraction if fraction else "")


def is_label(number: Number) -> bool:
    """Version 3.10 is not 3,10."""
    match = number.match
    if "." not in (match["digits"] or "") or "," in match[0] or _AMOUNT_AFTER.match(match.string, match.end()):
        return False
    return _LABEL.search(match.string, max(0, match.start() - 30), match.start()) is not None
