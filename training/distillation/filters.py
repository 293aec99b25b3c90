"""Which of a teacher's translations a student must not learn from."""

from typing import NamedTuple

import regex

COPIED_SHARE = 0.8  # of a translation's words; names are copied rightly, but seldom make up so much
LENGTH_RATIO = 2.5
LENGTH_SLACK = 12  # in UTF-8 bytes, in which languages differ far less than in characters

_WORD = regex.compile(r"[\p{L}\p{M}]+")


class Lesson(NamedTuple):
    translation: str
    fault: str | None = None  # what the teacher's own checks found, such as a loop or a lost number


def find_fault(source: str, lesson: Lesson) -> str | None:
    if lesson.fault:
        return lesson.fault
    source_words, words = (_WORD.findall(text.casefold()) for text in (source, lesson.translation))
    if not source_words or not words:
        return "no words"
    if sum(map(set(source_words).__contains__, words)) >= COPIED_SHARE * len(words):
        return "copy"
    shorter, longer = sorted(len(text.encode()) + LENGTH_SLACK for text in (source, lesson.translation))
    return "unlikely length" if longer > LENGTH_RATIO * shorter else None
