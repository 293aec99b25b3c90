"""Checks that a translation keeps the values of its numbers.

Digits are not all of a value: `$4` is neither `4` nor `4 milliards de dollars`.
"""

import re
from collections import Counter

from service.text.languages import Languages
from service.text.sentences.numerals import MILLIONS, Number, find_unit, is_label, keep_number, read_numbers
from service.text.spans import Kept

DIGIT = re.compile("[0-9]")
_DIGITS_AND_MARKS = re.compile(r"[0-9−]+(?:[\s.,][0-9]+)*")
_MINUS = re.compile(r"-(?<![^\s(]-)[0-9]")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|ère|e|è|ème|ième|eme)s?\b|[ºªᵉ]")
_TWELVE_HOUR_CLOCK = re.compile(r"[0-9]\s?[ap]\.?m\b", re.IGNORECASE)
_PART_OF_DAY = re.compile(r"o'clock|noon|night|evening|midi|nuit|soir", re.IGNORECASE)
_COUNTS_MILLIONS = re.compile(rf"[0-9⟧]\s{MILLIONS}", re.IGNORECASE)
_MAY_COUNT_MILLIONS = re.compile(
    rf"{MILLIONS}|m[eé]ga|giga|crore|lakh|ppm|[0-9](?:[\s.,]?[0-9]){{6}}"
    r"|[0-9⟧][\s-]?(?:[mbgt]|[mbt]n|mm|[mb]il+|mio|mrd|ml[nd]|mds?|[mg](?:eur|usd))\b",
    re.IGNORECASE,
)
_UNITS = {  # and how those languages spell them out
    "$": re.compile(r"\$|d[oó]l+a|USD", re.IGNORECASE),
    "€": re.compile("€|eur", re.IGNORECASE),
    "£": re.compile("£|GBP|sterlin|livre|libra|p[fo]?u?nd|funt", re.IGNORECASE),
    "%": re.compile("%|[cz]ent", re.IGNORECASE),
}
_UNIT_SIGN = re.compile(f"[{''.join(_UNITS)}]")


def find_changed_numbers(source: str, output: str, languages: Languages) -> list[Kept]:
    """The numbers of `source` that `output` lacks or repeats, each as the target language writes it."""
    lost_units = _lost_units(source, output, languages)
    if not lost_units and _have_same_plain_numbers(source, output):
        return []
    numbers = read_numbers(source, languages.source)
    expected = Counter(value for number in numbers for value in number.values)
    written = read_numbers(output, languages.target)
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
        keep_number(number, languages)
        for number in numbers
        if wrong.intersection(number.values)
        or (lost_units and find_unit(number)[0] in lost_units)
        or (is_label(number) and number.match[0] not in output)
    ]


def find_lost_units(source: str, output: str, languages: Languages) -> list[Kept]:
    """The signs that `output` neither has nor spells out, wherever they stand."""
    lost = _lost_units(source, output, languages)
    return [Kept(*sign.span(), sign[0]) for sign in _UNIT_SIGN.finditer(source) if sign[0] in lost] if lost else []


def changes_magnitude(source: str, output: str, languages: Languages) -> bool:
    """Whether one text counts in millions or more, and nothing in the other could stand for that."""
    if languages.source.letters is None or languages.target.letters is None:
        return False
    return any(
        _COUNTS_MILLIONS.search(one) and not _MAY_COUNT_MILLIONS.search(other)
        for one, other in ((source, output), (output, source))
    )


def _lost_units(source: str, output: str, languages: Languages) -> set[str]:
    if languages.target.letters is None or not _UNIT_SIGN.search(source):
        return set()  # we know their names in the Latin script only
    return {sign for sign, spelt in _UNITS.items() if sign in source and not spelt.search(output)}


def _have_same_plain_numbers(source: str, output: str) -> bool:
    """A quick test of the usual case: there are only small whole numbers, and they are all there."""
    numbers, both = _DIGITS_AND_MARKS.findall(source), f"{source} {output}"
    if numbers != _DIGITS_AND_MARKS.findall(output) or not "".join(numbers).isdigit():
        return False
    return not _MINUS.search(both) and not _TWELVE_HOUR_CLOCK.search(both)


def _is_reworded(value: str, number: Number, output: str, written: list[Number], added: Counter[str]) -> bool:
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
