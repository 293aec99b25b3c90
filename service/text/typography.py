"""Apostrophes, quotation marks, capitals and final punctuation: what models are careless with, and rules are not."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from models.translator import Span
from service.text.languages import Language, Languages
from service.text.lexicons import WORD_KINDS

_PLAIN_FORMS = {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "\xad": "", "\u2010": "-", "\u2011": "-"}
_PLAIN_FORMS |= {"‹": '"', "›": '"'}
_VARIANTS = re.compile(f"[{''.join(_PLAIN_FORMS)}]")
_INCLUSIVE_ENDING = re.compile(r"·(?<=\w\w·)(?:[nstv]?e|euse|ère|t?rice)(?:·?(s))?\b")  # French: étudiant·e·s
_CURLY_QUOTE = re.compile("[“”]|« ?| ?»")
_OPENING_QUOTES = '"“„«'
_CLOSING_QUOTES = '"”“»'
_QUOTE = re.compile('["“”„«»]')
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")


def normalise(text: str) -> str:
    """One spelling of what can be typed in several ways, so that all get one translation."""
    if text.isascii():
        return " ".join(text.split()) if "  " in text or not text.isprintable() else text
    text = _VARIANTS.sub(lambda match: _PLAIN_FORMS[match[0]], _INCLUSIVE_ENDING.sub(r"\1", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def capitalise(text: str) -> str:
    first = len(text) - len(text.lstrip("\"'“«([¿¡ "))
    return text[:first] + text[first : first + 1].upper() + text[first + 1 :]


def recase(text: str, spans: Iterable[Span], change: Callable[[str], str]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + change(text[start:end]) + text[end:]
    return text


def tidy(output: str, source: str, languages: Languages) -> str:
    """Give a translation one style of apostrophe, and the beginning and the end that its source has."""
    target = languages.target
    if not output.isascii():
        output = output.replace("’", "'").replace("‘", "'")
        if target.code == "en":
            output = _CURLY_QUOTE.sub('"', output)
    output = " ".join(output.split()) if "  " in output or not output.isprintable() else output.strip()
    if not output or not source:
        return output
    if source.endswith(("!!", "?!", "!?", "??")):
        output = re.sub(r"(?<=[!?]) (?=[!?])", "", output)
    if "…" in source and "..." not in source:
        output = output.replace("...", "…")
    if source[0].isupper():
        output = capitalise(output) if output[0].islower() and output.partition(" ")[0].islower() else output
    elif source[0].islower() and source.partition(" ")[0].islower():
        output = _uncapitalise(output, source, languages)
    elif source[0] in _OPENING_QUOTES and output[0] == "'" and _QUOTE.match(output[-1]):
        output = target.quotes[0] + output[1:]
    elif source[0] in _OPENING_QUOTES and not _QUOTE.search(output):
        output = target.quotes[0] + output
    return output if output[-1] == source[-1] else _match_end(output, source, target)


def elide(before: str, following: str, language: Language) -> str:
    """French "le " becomes "l'" before a vowel, which a model cannot see through a placeholder."""
    head, space, word = before[:-1].rpartition(" ")
    if before.endswith(" ") and word.lower() in language.elided_words and following[:1].lower() in set("aeiouéèêâîôœ"):
        return f"{head}{space}{word[:-1]}'"
    return before


def _uncapitalise(output: str, source: str, languages: Languages) -> str:
    """A model begins a new sentence, even where the source goes on with one."""
    first, target, lexicon = _WORD.match(output), languages.target, languages.target_lexicon
    if not first or target.capitalises_nouns:
        return output
    word = first[0].partition("'")[0]
    if word in source or word[1:] != word[1:].lower() or (word == "I" and target.code == "en"):
        return output
    is_name = lexicon and len(word) > 2 and word.lower() not in source and lexicon.kind(word) not in WORD_KINDS
    return output if is_name else output[0].lower() + output[1:]


def _match_end(output: str, source: str, target: Language) -> str:
    end = source[-1]
    if end in _CLOSING_QUOTES:
        if output[-1] == "'":
            return output if re.search(r"(?<!\w)'\w", output) else output[:-1] + target.quotes[1]
        lacks_one = len(_QUOTE.findall(output)) % 2 != len(_QUOTE.findall(source)) % 2
        return output + target.quotes[1] if lacks_one and not _QUOTE.search(output[-3:]) else output
    if output[-1] in _CLOSING_QUOTES and not _QUOTE.search(source):
        return output if len(_QUOTE.findall(output)) > 1 else output[:-1].rstrip()
    if target.relative_length is None:
        return output  # its punctuation may be another
    has_full_stop = output[-1] == "." and output[-2:-1] != "." and output[-3:-2] != "."
    if end in "!?:" and (has_full_stop or output[-1].isalnum()):
        return output.removesuffix(".") + target.high_punctuation_space + end
    if end == "." and output[-1].isalnum() and source[-3:-2] != "." and not _QUOTE.search(source[-3:]):
        return output + source[len(source[:-1].rstrip()) :]
    if (end.isalnum() or end == "⟧") and has_full_stop:
        return output[:-1].rstrip()
    return output
