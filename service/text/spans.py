"""The spans of a text that must reach its translation byte for byte: addresses, variables, code, symbols."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import regex

from service.text.languages import Language

FILLER = "\ufffc"  # stands for each character of a span, where a rule must see the text around it alone


class Kept(NamedTuple):
    """A span of the source, and what the translation must hold in its place."""

    start: int
    end: int
    output: str

    def moved(self, distance: int) -> "Kept":
        return Kept(self.start + distance, self.end + distance, self.output)


# Each pattern starts only at the start of a token, or has a bounded length, so a search is linear in the text.
_ADDRESS_BODY = r"""(?:[^\s<>"«»“”()\[\]\p{Co}]|\([^\s()]{0,200}\)|\[[^\s\[\]]{0,200}\])+(?<![.,;:!?'’…*])"""
_TOKENS = (
    r"\x1b\[[\d;]{0,40}[A-Za-z]",  # a terminal's colour
    r"``[^\n]{1,500}?``|`[^`\n]{1,500}`",
    rf"(?<![\w+.-])(?i:[a-z][a-z0-9+.-]{{1,20}}://|www\.|(?:mailto|tel|urn|doi|data|magnet):(?=\S)){_ADDRESS_BODY}",
    r"(?<![\w.+%-])\w[\w.+%'-]{0,63}@[\w-]++(?:\.[\w-]++)*+",  # e-mail address
    r"</?[A-Za-z][\w:-]{0,40}(?:\s[^<>=\n]{1,40}=[^<>\n]{1,1000})?\s?/?>|</?\d{1,2}/?>",  # tag
    r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});",
    r"\{%[^\n]{0,200}?%\}|[$%#]?\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,80}\}){0,200}+\}){0,200}+\}",  # template field
    r"%[A-Z][A-Z_]{2,40}%?|(?<!\d)%(?:\d{1,2}\$|\([\w.]{1,60}\))?[-+#0']?[\d*]{0,3}(?:\.[\d*]{1,3})?"
    r"(?:ll?|hh?|z)?[sdifuxXeEgGcpr@](?![a-z]{2})|(?<!\d)%(?:\d{1,2}|%|[A-Za-z](?!\w))",  # printf and its kin
    r"(?<!\w)\$[A-Za-z_]\w++|\$\([^()\n]{1,100}\)",
    r"""^\[[^\[\]^\n]{1,200}\]: \S*[/#.]\w\S*+(?: ["'(].*)?$""",  # what a Markdown reference links to
    r"\[\[[^\[\]\n]{1,200}\]\]|\[\^?(?:[A-Z\d_]{1,40}|[\d, –-]{1,40})\]|⟦\d*+⟧",  # [X31X], [12]
    r"(?<![\w:]):[a-z_+][\w+-]{0,40}:(?!\w)",  # :emoji_name:
    r"(?<![\w@#&])(?:@\w[\w.-]{0,100}(?:@[\w.-]{1,100})?(?<![.-])|#\w++)",
    rf"(?<![^\s(\"'«“])(?:~|\.\.?)?/(?=[\w.]){_ADDRESS_BODY}",  # path
    rf"(?<![\w\\])(?:[A-Za-z]:\\|\\\\){_ADDRESS_BODY}",
    r"\\(?:[nrt]|u[0-9A-Fa-f]{4}|[A-Za-z]++)",
    r"(?<![^\s(\"'«“])(?:--[a-z][\w-]*+(?:=\S+(?<![.,;:]))?|-[a-zA-Z](?![\w'’-])|\*?\.[a-z]{2,12}\b)",  # option, suffix
    # A file or host name, an identifier or a call.
    rf"(?<![\w./-])[\w-]++(?:[./][\w-]++)*+(?<=\w\w\.[a-z][a-z\d]{{1,15}}|\.[a-z]{{3}})(?:\(\)|:\d++)?(?:/{_ADDRESS_BODY})?",
    rf"(?<![\w./-])[\w-]++(?:\.[\w-]++)++(?<=\.[a-z]{{2,6}})/(?:{_ADDRESS_BODY})?",
    r"(?<![\w.])(?=[^\W_]*+_)\w++(?:\.\w++)*+(?:\(\))?|(?<![\w.])\w++(?:(?:\.|::|->)\w++)*+\(\)",
    # A version, an IP address, a date or a telephone number; but 1.234.567 is a number.
    r"(?<![\w.,/-])(?!\d{1,3}(?:\.\d{3}){2,6}(?!\.?\d))[v+]?\d++(?:[./-]\d++){2,}+(?:[T:][\d:]*\d)?\w*+",
    r"""(?<![\w.,])\d{1,3}(?:° ?\d{1,2})?['’′] ?\d{1,2}(?:\.\d{1,4})?(?:["”″]|'')""",  # feet and inches, an angle
    r"""(?<![\w.,])\d{1,2}(?:\.\d{1,2})?["”](?<!(?<!\d)["“][^"“”]{1,500}.)(?= ?[a-z×])""",  # inches, not a quote
    r"(?<![\w+])\+\d{1,3}(?: \(?\d{1,4}\)?){2,6}(?<=\d)(?!\d)",
    r"(?<![\w-])[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",
    r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{64,}+=*+",
    r"(?<!\S)(?:[:;]-?[()DPp/]|<3|\^\^)(?![^\s.,!?])",
    r"(?<![\w+])[A-Za-z](?:\+\+|#)",
    r"(?<![\w'’-])[A-Za-z] ?[=≠≤≥] ?-?\d++(?![.,]?\w)",  # a variable's value
    r"(?<!\w)(?:[A-Za-z]{1,2}[²³]|[µμ][A-Za-z]{1,3}\b|(?:\p{Lu}\p{Ll}?[₀-₉]*+){1,20}(?<=[₀-₉]\w{0,4}))",  # m², H₂O
)
_SYMBOL = (
    r"[\d#*]\ufe0f?\u20e3|\d*+[¼-¾⅐-⅞]|›(?<!‹[^›]{0,200}›)"
    r"|[[\p{So}\p{Sm}\p{Sk}\p{Sc}\p{No}\p{Nl}\p{Co}\p{Cs}\p{Cn}\p{Cc}\p{Cf}\p{Me}\p{Extended_Pictographic}"
    r"\U0001d400-\U0001d7ff\u2100-\u214f\uff01-\uff5e*\\{}#@⟦⟧†‡•‣′″¶§‰‒―]--[$€£°+´\s\xad{own}]]"
    r"[\p{M}\u200d\U000e0020-\U000e007f]*+|(?<![\p{L}\p{M}])\p{M}++"
)
_OTHER_SCRIPT_LETTER = r"[[\p{L}\p{Nd}\u3000-\u303f]--[\p{Latin}0-9ʼµ\s]]"
_OTHER_SCRIPT = (
    rf"\p{{Latin}}{{0,3}}{_OTHER_SCRIPT_LETTER}(?:[\p{{L}}\p{{M}}\p{{Cf}}]|[\p{{P}} ]{{0,3}}{_OTHER_SCRIPT_LETTER})*+"
)
_JOINERS = re.compile(r"[-/:.,_+]{0,3}")

# Most sentences have only words and punctuation. This finds out in a tenth of the time that the patterns above take.
_UNUSUAL = re.compile(
    r"""[^A-Za-z0-9 ,!?'"“”‘’«»)À-ÖØ-öø-ÿŒœ\xa0\u202f–—…€£°]"""
    r"""(?<![.:;%&/(-](?=\s|$))(?<![A-Za-zé]-(?=[A-Za-zé]))(?<!\((?=\w))(?<!\.(?=["”]))(?<!\$(?=\d))"""
    r"""|['’"”](?<=\d.)"""
)
_LONGEST_PLAIN_LINE = 400
_COUNT = re.compile(
    r"#|%(?:\d+\$|\([\w.]+\))?[-+#0']?\d*(?:\.\d+)?[lhz]*[diuf]"
    r"|(?i:[$%]?[{(]{1,2} ?(?:n|(?:[\w.]{0,40}[._])?(?:count|num|number|total|amount)(?:_\w{1,40})?) ?[})]{1,2}s?)"
)
_LENGTH = re.compile(r"""\d+(?:['’′] ?\d+)?(?:\.\d+)?(?:["”″]|'')""")
_PRINTF_BY_POSITION = re.compile(r"%[^$(%]*[a-zA-Z@]|\{(?:[:!][^{}]*)?\}")


def find_kept(line: str, language: Language) -> list[Kept]:
    """In order. Spans that touch, or that only punctuation joins, are one."""
    if len(line) <= _LONGEST_PLAIN_LINE and not _UNUSUAL.search(line):
        return []
    spans: list[list[int]] = []
    for match in _pattern(is_latin=language.letters is not None).finditer(line):
        start, end = match.span()
        if spans and _belong_together(line, spans[-1][1], start):
            spans[-1][1] = end
        else:
            spans.append([start, end])
    return [Kept(start, end, line[start:end]) for start, end in spans]


def blank(text: str, spans: Iterable[Kept]) -> str:
    """The text with `FILLER` over the spans, so that offsets stay as they are."""
    parts: list[str] = []
    position = 0
    for start, end, _ in spans:
        parts += text[position:start], FILLER * (end - start)
        position = end
    return "".join(parts) + text[position:]


def is_positional(span: str) -> bool:
    """Whether a program fills this field by its place among the others, as with `%s` and `{}`."""
    return _PRINTF_BY_POSITION.match(span) is not None


def is_count(span: str) -> bool:
    """Whether a program fills this field with a number, as it does `%d` and `{count}`."""
    return _COUNT.fullmatch(span) is not None


def is_length(span: str) -> bool:
    """Whether the span is a number of inches, or of feet and inches."""
    return _LENGTH.fullmatch(span) is not None


def is_decoration(span: str) -> bool:
    """Whether the span, like an emoji, plays no part in a sentence that it begins or ends."""
    return _decoration().fullmatch(span) is not None


def _belong_together(line: str, end: int, start: int) -> bool:
    if start == end + 1 and line[end] == " ":
        return is_decoration(line[end - 1]) and is_decoration(line[start])
    return _JOINERS.fullmatch(line, end, start) is not None


@cache
def _pattern(is_latin: bool) -> regex.Pattern[str]:
    symbol = _SYMBOL.replace("{own}", "" if is_latin else r"\u200c\u200d\uff01-\uff5e")
    patterns = [*_TOKENS, symbol, _OTHER_SCRIPT] if is_latin else [*_TOKENS, symbol]
    return regex.compile("|".join(patterns), regex.VERSION1)


@cache
def _decoration() -> regex.Pattern[str]:
    return regex.compile(
        r"(?:[\p{So}\p{Sk}\p{Extended_Pictographic}\p{M}\p{Cf}\p{Cc}•‣→←⇒*#=~_> ]|[:;]-?[()DPp/]|<3)++"
    )
