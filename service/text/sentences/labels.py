"""The names of buttons and menus, as in "Click Save to go on". A model drops or copies them there.

So each is translated on its own, as it is in the program itself, and then enforced like a glossary's term.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from models.translator import Span
from service.text.languages import Language, Languages
from service.text.layout import Sentence
from service.text.lexicons import WORD_KINDS, Lexicon
from service.text.spans import FILLER, Kept
from service.text.typography import capitalise

_CAPITALISED_RUN = re.compile(r"(?<![\w+-])(?:OK|[A-ZÀ-Þ][a-zß-ÿœ]+)(?: [A-ZÀ-Þ][a-zß-ÿœ]+)*+(?![\w+'’-])")
_QUOTED = re.compile(r"""(?:["“]|«\s?)([A-ZÀ-Þ][^"“”«»]{0,60}?)\s?["”»]""")
_NOT_A_TITLE = re.compile(r"\.$|\b[a-zß-ÿ]{5}")  # as "Select Your Country" is
_WORD = re.compile(r"\s?(\w*)")
_MOST_WORDS = 5


def find_labels(sentence: Sentence, marked: Sequence[Span], languages: Languages) -> list[Sentence]:
    """`marked` are the phrases that markup holds. A label's `start` is in the sentence."""
    instruction, lexicon = _instruction(languages.source), languages.lexicon
    if not instruction or not lexicon or not (verb := instruction.search(sentence.text)):
        return []
    text = sentence.outline()
    delimited = [*marked, *(quoted.span(1) for quoted in _QUOTED.finditer(text))]
    runs = _CAPITALISED_RUN.finditer(text, text.find(" ")) if _NOT_A_TITLE.search(text) else ()
    bare = [run.span() for run in runs if _is_whole_label(run, languages.source)]
    labels: list[Span] = []
    for start, end in [*delimited, *bare]:
        is_free = all(end <= first or last <= start for first, last in labels)
        if start > 0 and is_free and _may_be_label(text[start:end], lexicon):
            labels.append((start, end))
    if not any(start == verb.end() for start, _ in labels):
        return []
    return [Sentence(start, text[start:end]) for start, end in labels]


def with_labels(sentence: Sentence, labels: Sequence[Sentence], translations: Mapping[str, str]) -> Sentence:
    terms = [Kept(label.start, label.end, capitalise(translations[label.text])) for label in labels]
    return sentence._replace(terms=sorted([*sentence.terms, *terms])) if terms else sentence


def _may_be_label(phrase: str, lexicon: Lexicon) -> bool:
    words = phrase.split()
    if FILLER in phrase or len(words) > _MOST_WORDS or not phrase[0].isupper():
        return False
    return all(lexicon.kind(word) in WORD_KINDS for word in words if word.istitle() and word.isalpha())


def _is_whole_label(run: re.Match[str], language: Language) -> bool:
    """Without quotation marks or markup, the "Sign" of "Click Sign in" is only a part of one."""
    if run[0].lower() in language.around_labels:  # "Click Here"
        return False
    following = match[1] if (match := _WORD.match(run.string, run.end())) else ""
    return not following or following in language.around_labels


@cache
def _instruction(language: Language) -> re.Pattern[str] | None:
    """Matches up to where its label begins."""
    if not language.interface_verbs:
        return None
    verbs = "|".join(f"[{verb[0].upper()}{verb[0]}]{verb[1:]}" for verb in sorted(language.interface_verbs))
    between = "|".join(sorted(language.around_labels))
    return re.compile(rf"""\b(?:{verbs})(?: (?:{between}))* (?:["“]|«\s?)?(?=[A-ZÀ-Þ])""")
