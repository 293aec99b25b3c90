"""Words said several times in a row: a model must neither invent that nor drop it."""

import re
from operator import eq
from typing import NamedTuple

from service.text.languages import Language, Languages

_WORD = re.compile(r"[^\W\d_][\w']*|⟦\d⟧|\d[\d,.]*")
_PUNCTUATION = bytes.maketrans(b',.;:!?"()-', b" " * 10)
_LONGEST_UNIT = 12  # words


class _Run(NamedTuple):
    times: int
    start: int = 0  # of its first word
    size: int = 0  # words in what is repeated


def repeats_wrongly(source: str, output: str, languages: Languages) -> bool:
    if not _may_repeat(output) and not _may_repeat(source):
        return False
    source_words = _WORD.findall(source.lower())
    wanted = _longest_run(source_words, languages.source)
    found = _longest_run(_WORD.findall(output.lower()), languages.target)
    is_deliberate = wanted.times > 2 or wanted.times * wanted.size == len(source_words)
    return found.times > wanted.times or (found.times < wanted.times and is_deliberate)


def repeat_as_source(source: str, output: str, languages: Languages) -> str:
    """Shorten or lengthen the output's longest repetition to the source's."""
    times = _longest_run(_WORD.findall(source.lower()), languages.source).times
    words = list(_WORD.finditer(output))
    run = _longest_run([word[0].lower() for word in words], languages.target)
    if run.times == 1:
        return output
    first_end, second_end, last_end = (words[run.start + run.size * count - 1].end() for count in (1, 2, run.times))
    return output[:first_end] + output[first_end:second_end] * (times - 1) + output[last_end:]


def _may_repeat(text: str) -> bool:
    """A quick test: any repetition has a word twice in a row, or a pair of words twice."""
    words = text.encode().lower().translate(_PUNCTUATION).split()
    following = words[1:]
    return any(map(eq, words, following)) or len(set(zip(words, following, strict=False))) < len(following)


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
