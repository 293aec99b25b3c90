"""Words said several times in a row: a model must neither invent that nor drop it."""

import re
from operator import eq
from typing import NamedTuple

from service.text.languages import Language, Languages

_WORD = re.compile(r"[^\W\d_][\w']*|⟦\d⟧|\d[\d,.]*")
_WORD_OR_PAUSE = re.compile(_WORD.pattern + "|[,;:(]")
_PUNCTUATION = bytes.maketrans(b',.;:!?"()-', b" " * 10)
_LONGEST_UNIT = 12  # words
_MOST_MENDED = 4


class _Run(NamedTuple):
    times: int
    start: int = 0  # of its first word
    size: int = 0  # words in what is repeated


def repeats_wrongly(source: str, output: str, languages: Languages) -> bool:
    if not _may_repeat(output) and not _may_repeat(source):
        return False
    wanted, is_deliberate, token = _expect(source, languages.source)
    found = _longest_run(token.findall(output.lower()), languages.target).times
    return found > wanted or (found < wanted and is_deliberate)


def repeat_as_source(source: str, output: str, languages: Languages) -> str:
    """Shorten or lengthen the output's repetitions to the source's longest."""
    wanted, _, token = _expect(source, languages.source)
    for _ in range(_MOST_MENDED):
        words = list(token.finditer(output))
        run = _longest_run([word[0].lower() for word in words], languages.target)
        if run.times in (1, wanted):
            break
        first, second, last = (words[run.start + run.size * count - 1].end() for count in (1, 2, run.times))
        output = output[:first] + output[first:second] * (wanted - 1) + output[last:]
    return output


def _expect(source: str, language: Language) -> tuple[int, bool, re.Pattern[str]]:
    """The longest repetition, whether it is there on purpose, and the tokens in which to look for it."""
    words = _WORD.findall(source.lower())
    run = _longest_run(words, language)
    # In a long sentence, a word may well end one clause and begin the next.
    token = _WORD_OR_PAUSE if run.times == 1 and len(words) > 5 else _WORD
    return run.times, run.times > 2 or run.times * run.size == len(words), token


def _may_repeat(text: str) -> bool:
    """A quick test, on bytes: only a word that comes again can begin a repetition."""
    words = text.encode().lower().translate(_PUNCTUATION).split()
    places: dict[bytes, int] = {}
    for place, word in enumerate(words):
        if word in places and words[(before := places[word]) : place] == words[place : 2 * place - before]:
            return True
        places[word] = place
    return False


def _longest_run(words: list[str], language: Language) -> _Run:
    best = _Run(1)
    for size in range(1, min(_LONGEST_UNIT, len(words) // 2) + 1):
        streak = 0
        for index, is_same in enumerate(map(eq, words, words[size:])):
            streak = streak + 1 if is_same else 0
            if is_same and streak // size + 1 > best.times:
                is_grammar = streak == 1 and words[index] in language.doubled_words
                if not is_grammar and not (size == 1 and words[index][0].isdigit()):
                    best = _Run(streak // size + 1, index - streak + 1, size)
    return best
