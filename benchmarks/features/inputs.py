"""Samples of the test sets, and documents made of them."""

import html
import json
import textwrap
from datetime import timedelta
from pathlib import Path

import srt

from models.textfiles import read_lines

GLOSSARY = {"government": "exécutif", "company": "firme", "police": "police", "city": "cité", "children": "gamins"}


class TestSet:
    def __init__(self, english: Path, french: Path) -> None:
        self.pairs = list(zip(read_lines(english), read_lines(french), strict=True))

    def sample(self, count: int) -> tuple[list[str], list[str]]:
        """Evenly spread over the lengths, so that samples of all sizes are alike; in the test set's order."""
        by_length = sorted(range(len(self.pairs)), key=lambda index: len(self.pairs[index][0]))
        chosen = sorted(by_length[(2 * rank + 1) * len(by_length) // (2 * count)] for rank in range(count))
        return [self.pairs[index][0] for index in chosen], [self.pairs[index][1] for index in chosen]


def without_a_word(text: str, tenths: int) -> str:
    words = text.split()
    del words[len(words) * tenths // 10]
    return " ".join(words)


def as_lines(sentences: list[str]) -> str:
    return "".join(f"{sentence}\n" for sentence in sentences)


def as_html(sentences: list[str]) -> str:
    paragraphs = _paragraphs([html.escape(each, quote=False) for each in sentences], '<a href="/more">{}</a>')
    return as_lines([f"<p>{paragraph}</p>" for paragraph in paragraphs])


def as_markdown(sentences: list[str]) -> str:
    return "\n\n".join(_paragraphs(sentences, "[{}](/more)")) + "\n"


def as_subtitles(sentences: list[str]) -> str:
    return srt.compose(
        srt.Subtitle(None, timedelta(seconds=n), timedelta(seconds=n + 1), textwrap.fill(text, len(text) // 2 + 20))
        for n, text in enumerate(sentences)
    )


def as_catalogue(sentences: list[str]) -> str:
    return "".join(f'msgid {json.dumps(sentence, ensure_ascii=False)}\nmsgstr ""\n\n' for sentence in sentences)


def _paragraphs(sentences: list[str], link: str) -> list[str]:
    """Of three sentences, the first of which has a link on two words."""
    paragraphs = []
    for start in range(0, len(sentences), 3):
        words = sentences[start].split()
        middle = slice(len(words) // 2, len(words) // 2 + 2)
        words[middle] = [link.format(" ".join(words[middle]))]
        paragraphs.append(" ".join([*words, *sentences[start + 1 : start + 3]]))
    return paragraphs
