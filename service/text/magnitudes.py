"""A number can keep its digits and still change its value: `$4` is not `4 milliards de dollars`."""

import re

from service.text.languages import Languages

_MILLIONS = r"(?:[mb]|tr)il+(?:i[oó]|iard|j[oa]|h[ãõ]|[oó]n)"  # as the known languages of the Latin script begin them
_COUNTS_MILLIONS = re.compile(rf"[0-9⟧]\s{_MILLIONS}", re.IGNORECASE)
_MAY_COUNT_MILLIONS = re.compile(
    rf"{_MILLIONS}|m[eé]ga|giga|crore|lakh|ppm|[0-9](?:[\s.,]?[0-9]){{6}}"
    r"|[0-9⟧][\s-]?(?:[mbgt]|[mbt]n|mm|[mb]il+|mio|mrd|ml[nd]|mds?|[mg](?:eur|usd))\b",
    re.IGNORECASE,
)


def changes_magnitude(source: str, output: str, languages: Languages) -> bool:
    """Whether one text counts in millions or more, and nothing in the other could stand for that."""
    if languages.source.letters is None or languages.target.letters is None:
        return False
    return any(
        _COUNTS_MILLIONS.search(one) and not _MAY_COUNT_MILLIONS.search(other)
        for one, other in ((source, output), (output, source))
    )
