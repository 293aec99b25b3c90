"""Numbers keep their values. Only their separators change, since 1,001 is a thousand and one in English alone.

Digits are not all of a value: `$4` is neither `4` nor `4 milliards de dollars`.
"""

import re
from collections import Counter
from typing import NamedTuple

from service.text.languages import Language, Languages
from service.text.spans import Kept

DIGIT = re.compile("[0-9]")
_DIGITS_AND_MARKS = re.compile(r"[0-9−]+(?:[\s.,][0-9]+)*")
_NUMBER = re.compile(
    r"""(?P<sign>(?<![^\s(])[-−])?(?:
        (?P<hours>[0-9]{1,2})(?::|\s?h\s?|\.(?=\d\d\s?(?i:[ap]\.?m\b)))(?P<minutes>[0-5][0-9])(?![0-9])
      | (?P<digits>[1-9][0-9]{0,2}(?:\s[0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*)
    )""",
    re.VERBOSE,
)
_MINUS = re.compile(r"-(?<![^\s(]-)[0-9]")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([\s.,])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_DECIMAL = re.compile(r"([0-9]+)[.,]([0-9]+)")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|ère|e|è|ème|ième|eme)s?\b|[ºªᵉ]")
_HALF_DAY = {
    "en": re.compile(r"\s?(?:(?P<morning>a)|p)(?:m\b|\.m\b(?:\.(?!$))?)", re.IGNORECASE),  # not the final full stop
    "fr": re.compile(r"(?:\s?h(?:eures?)?|(?<=[h\s:]\d\d)) (?:du soir|de l['’]après-midi)\b"),
}
_TWELVE_HOUR_CLOCK = re.compile(r"[0-9]\s?[ap]\.?m\b", re.IGNORECASE)
_PART_OF_DAY = re.compile(r"o'clock|noon|night|evening|midi|nuit|soir", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?i:\b(?:v|version|release|section|chapter|chapitre|figure|table|article|paragraphe?))|\w [a-z]?[A-Z]\w+) ?$"
)
_MILLIONS = r"(?:[mb]|tr)il+(?:i[oó]|iard|j[oa]|h[ãõ]|[oó]n)"  # as the known languages of the Latin script begin them
_COUNTS_MILLIONS = re.compile(rf"[0-9⟧]\s{_MILLIONS}", re.IGNORECASE)
_MAY_COUNT_MILLIONS = re.compile(
    rf"{_MILLIONS}|m[eé]ga|giga|crore|lakh|ppm|[0-9](?:[\s.,]?[0-9]){{6}}"
    r"|[0-9⟧][\s-]?(?:[mbgt]|[mbt]n|mm|[mb]il+|mio|mrd|ml[nd]|mds?|[mg](?:eur|usd))\b",
    re.IGNORECASE,
)
_UNITS = {  # and how those languages spell them out
    "$": re.compile(r"\$|d[oó]l+a|USD", re.IGNORECASE),
    "€": re.compile("€|eur", re.IGNORECASE),
    "£": re.compile("£|GBP|sterlin|livre|libra|p[fo]?u?nd|funt", re.IGNORECASE),
    "%": re.compile("%|[cz]ent", re.IGNORECASE),
}
_UNIT_AFTER = re.compile(r"\s?([$€£%]|h\b)")
_MAGNITUDE_AFTER = re.compile(rf"[^\W\d]|\s{_MILLIONS}", re.IGNORECASE)


class _Number(NamedTuple):
    match: re.Match[str]
    values: tuple[str, ...]  # a time of day has two, and its hour is of the 24-hour clock
    half_day: re.Match[str] | None = None  # its a.m. or p.m.


def find_changed_numbers(source: str, output: str, languages: Languages) -> list[Kept]:
    """The numbers of `source` that `output` lacks or repeats, each as the target language writes it."""
    lost_units = {sign for sign, spelt in _UNITS.items() if sign in source and not spelt.search(output)}
    if languages.target.letters is None:
        lost_units.clear()  # we do not know their names
    bare = _DIGITS_AND_MARKS.findall(source)
    if (
        not lost_units
        and bare == _DIGITS_AND_MARKS.findall(output)
        and "".join(bare).isdigit()
        and not _MINUS.search(both := f"{source} {output}")
        and not _TWELVE_HOUR_CLOCK.search(both)
    ):
        return []  # most often, there are only small whole numbers, and they are all there
    numbers = _read(source, languages.source)
    expected = Counter(value for number in numbers for value in number.values)
    written = _read(output, languages.target)
    if languages.target.group_mark == ",":  # then 4 400 is two numbers
        written = [number for number in written if " " not in (number.match["digits"] or "")]
    found = Counter(value for number in written for value in number.values)
    lost, added = expected - found, found - expected
    wrong = {value for value in added if value in expected and len(value) > 1}
    for number in numbers:
        for value in number.values:
            if value in lost and not _is_reworded(value, number, output, written, added):
                wrong.add(value)
    return [
        _kept(number, languages)
        for number in numbers
        if wrong.intersection(number.values)
        or (lost_units and _unit(number)[0] in lost_units)
        or (_is_label(number) and number.match[0] not in output)
    ]


def changes_magnitude(source: str, output: str, languages: Languages) -> bool:
    """Whether one text counts in millions or more, and nothing in the other could stand for that."""
    if languages.source.letters is None or languages.target.letters is None:
        return False
    return any(
        _COUNTS_MILLIONS.search(one) and not _MAY_COUNT_MILLIONS.search(other)
        for one, other in ((source, output), (output, source))
    )


def _read(text: str, language: Language) -> list[_Number]:
    numbers = []
    for match in _NUMBER.finditer(text):
        if match["hours"]:
            values = (str(int(match["hours"])), *[match["minutes"]] * (match["minutes"] != "00"))
        else:
            whole, fraction = _parse(match["digits"], language)
            whole = whole.removeprefix("0") if len(whole) == 2 and not fraction and whole < "10" else whole
            values = ("-" * bool(match["sign"]) + whole + "." * bool(fraction) + fraction,)
        half_day = _HALF_DAY[language.code].match(text, match.end()) if language.code in _HALF_DAY else None
        if half_day and len(values[0]) <= 2 and values[0].isdigit():
            numbers.append(_Number(match, (_hour(int(values[0]), half_day), *values[1:]), half_day))
        else:
            numbers.append(_Number(match, values))
    return numbers


def _hour(hour: int, half_day: re.Match[str]) -> str:
    """15 a.m. is no hour, and so equals none."""
    is_late = half_day.lastgroup != "morning"
    if hour <= 12:
        return str(hour % 12 + 12 * is_late)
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


def _unit(number: _Number) -> tuple[str, int, int]:
    """The sign that goes with a number, if any, and the place of the two together."""
    text, (start, end) = number.match.string, number.match.span()
    if number.half_day:
        return "", start, number.half_day.end()
    if text.endswith(("$", "€", "£"), 0, start):
        return text[start - 1], start - 1, end
    after = _UNIT_AFTER.match(text, end)
    return (after[1], start, after.end()) if after else ("", start, end)


def _kept(number: _Number, languages: Languages) -> Kept:
    """With its unit: a model would drop a sign beside a placeholder, or make "a.m." of the h of "15 h"."""
    (unit, start, end), digits = _unit(number), _write(number, languages)
    text, is_english = number.match.string, languages.target.code == "en"
    if unit in ("$", "€", "£") and (
        is_english or text[start - 1 : start].isalpha() or _MAGNITUDE_AFTER.match(text, end)
    ):
        return Kept(start, end, unit + digits)
    return Kept(start, end, digits + unit if is_english and unit == "%" else f"{digits} {unit}".rstrip())


def _write(number: _Number, languages: Languages) -> str:
    match, (source, target) = number.match, languages
    if number.half_day:
        hour = number.values[0]
        return f"{hour}:{match['minutes'] or '00'}" if hour.isdigit() else match[0] + number.half_day[0]
    if match["hours"]:
        return f"{match['sign'] or ''}{match['hours']}:{match['minutes']}"
    whole, fraction = _parse(match["digits"], source)
    if _is_label(number) or not (source.decimal_mark and target.decimal_mark and whole.isdigit()):
        return match[0]
    if not match["digits"].startswith(whole):
        first = len(whole) % 3 or 3
        whole = target.group_mark.join([whole[:first], *re.findall("...", whole[first:])])
    return (match["sign"] or "") + whole + (target.decimal_mark + fraction if fraction else "")


def _is_label(number: _Number) -> bool:
    """Version 3.10 is not 3,10."""
    match = number.match
    if (
        "." not in (match["digits"] or "")
        or "," in match[0]
        or re.match(r" ?(?:%|[mb]illi|per)", match.string[match.end() : match.end() + 7])
    ):
        return False
    return _LABEL.search(match.string, max(0, match.start() - 30), match.start()) is not None


def _is_reworded(value: str, number: _Number, output: str, written: list[_Number], added: Counter[str]) -> bool:
    """5 in the evening may be 17 h, the 1990s may be the 90s, and 2nd may be a word."""
    source = number.match.string
    if not value.isdigit() or len(value) > 4:
        return False
    if _ORDINAL.match(source, number.match.end()) and not added:
        return True
    shifted = {str(int(value) + 12), str(int(value) - 12)}.intersection(added)
    twins = [each for each in written if each.values[0] in shifted]
    if int(value) <= 24 and _PART_OF_DAY.search(f"{source} {output}"):
        return value in ("0", "12") or any(not (number.half_day and twin.half_day) for twin in twins)
    if int(value) <= 24 and _TWELVE_HOUR_CLOCK.search(f"{source} {output}"):  # the 2 of "from 2 to 5 p.m."
        return any(not (number.half_day or twin.half_day) for twin in twins)
    is_decade = value.endswith("0") and re.search(r"0'?s\b", f"{source} {output}")
    return bool(is_decade) and (value[2:] in added or f"19{value}" in added)
