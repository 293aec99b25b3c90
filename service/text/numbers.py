"""Numbers keep their values. Only their separators change, since 1,001 is a thousand and one in English alone."""

import re
from collections import Counter
from typing import NamedTuple

from service.text.languages import Language, Languages
from service.text.spans import Kept

DIGIT = re.compile("[0-9]")
_DIGITS_AND_MARKS = re.compile(r"[0-9−]+(?:[\s.,][0-9]+)*")
_NUMBER = re.compile(
    r"""(?P<sign>(?<![^\s(])[-−])?(?:
        (?P<hours>[0-9]{1,2})(?::|\s?h\s?|\.(?=\d\d\s?[ap]\.?m\b))(?P<minutes>[0-5][0-9])(?![0-9])
      | (?P<digits>[1-9][0-9]{0,2}(?:\s[0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*)
    )""",
    re.VERBOSE,
)
_MINUS = re.compile(r"-(?<![^\s(]-)[0-9]")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([\s.,])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_DECIMAL = re.compile(r"([0-9]+)[.,]([0-9]+)")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|ère|e|è|ème|ième|eme)s?\b|[ºªᵉ]")
_TWELVE_HOUR_CLOCK = re.compile(r"(?<![a-z])[ap]\.?m\b|o'clock|noon|night|evening", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?i:\b(?:v|version|release|section|chapter|chapitre|figure|table|article|paragraphe?))|\w [a-z]?[A-Z]\w+) ?$"
)


class _Number(NamedTuple):
    match: re.Match[str]
    values: tuple[str, ...]  # a time of day has two


def find_changed_numbers(source: str, output: str, languages: Languages) -> list[Kept]:
    """The numbers of `source` that `output` lacks or repeats, each as the target language writes it."""
    bare = _DIGITS_AND_MARKS.findall(source)
    if (
        bare == _DIGITS_AND_MARKS.findall(output)
        and "".join(bare).isdigit()
        and not _MINUS.search(f"{source} {output}")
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
            if value in lost and not _is_reworded(value, number, output, added):
                wrong.add(value)
    return [
        Kept(*number.match.span(), _write(number, languages))
        for number in numbers
        if wrong.intersection(number.values) or (_is_label(number) and number.match[0] not in output)
    ]


def _read(text: str, language: Language) -> list[_Number]:
    numbers = []
    for match in _NUMBER.finditer(text):
        if match["hours"]:
            values = (str(int(match["hours"])), *[match["minutes"]] * (match["minutes"] != "00"))
        else:
            whole, fraction = _parse(match["digits"], language)
            whole = whole.removeprefix("0") if len(whole) == 2 and not fraction and whole < "10" else whole
            values = ("-" * bool(match["sign"]) + whole + "." * bool(fraction) + fraction,)
        numbers.append(_Number(match, values))
    return numbers


def _parse(digits: str, language: Language) -> tuple[str, str]:
    """The digits before and after the decimal mark. What is no number, such as 1,2,3, is all before it."""
    if digits.isdigit():
        return digits, ""
    grouped = _GROUPED.fullmatch(digits)
    if grouped and (grouped[2] != language.decimal_mark or digits.count(grouped[2]) > 1 or grouped[3]):
        return grouped[1].replace(grouped[2], ""), grouped[3] or ""
    decimal = _DECIMAL.fullmatch(digits)
    return (decimal[1], decimal[2]) if decimal else (digits, "")


def _write(number: _Number, languages: Languages) -> str:
    match, (source, target) = number.match, languages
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


def _is_reworded(value: str, number: _Number, output: str, added: Counter[str]) -> bool:
    """5 p.m. may be 17 h, the 1990s may be the 90s, and 2nd may be a word."""
    source = number.match.string
    if not value.isdigit() or len(value) > 4:
        return False
    if _ORDINAL.match(source, number.match.end()) and not added:
        return True
    if int(value) <= 24 and _TWELVE_HOUR_CLOCK.search(f"{source} {output}"):
        return str(int(value) + 12) in added or str(int(value) - 12) in added or value in ("0", "12")
    is_decade = value.endswith("0") and re.search(r"0'?s\b", f"{source} {output}")
    return bool(is_decade) and (value[2:] in added or f"19{value}" in added)
