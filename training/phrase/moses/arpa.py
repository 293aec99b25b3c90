"""Language models in the ARPA text format."""

import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from models.arrays import Longs
from models.errors import InvalidInput
from models.phrase.language_model import RESERVED_WORDS, UNKNOWN, LanguageModel, Ngrams
from models.textfiles import read_lines
from training.phrase.moses.fields import line_error, number, split_words

_LN_10 = math.log(10)
_MISSING_UNKNOWN = -100.0  # what KenLM gives <unk> in a file that has none
_COUNT = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)", re.IGNORECASE)
_SECTION = re.compile(r"\\(\d+)-grams:", re.IGNORECASE)


@dataclass
class _Section:
    order: int
    words: "array[int]" = field(default_factory=lambda: array("i"))  # `order` of them for each n-gram
    values: "array[float]" = field(default_factory=lambda: array("f"))  # its log10 probability and back-off
    lines: "array[int]" = field(default_factory=lambda: array("q"))

    def add(self, line: int, words: list[int], probability: float, backoff: float) -> None:
        self.words.extend(words)
        self.values.extend((probability, backoff))
        self.lines.append(line)


def read_arpa(path: Path) -> tuple[LanguageModel, list[str]]:
    """The model and its vocabulary."""
    ids = {word: index for index, word in enumerate(RESERVED_WORDS)}
    sections = _read_sections(path, ids)
    unigrams = sections[0]
    unknown = unigrams.values[2 * unigrams.words.index(UNKNOWN)] if UNKNOWN in unigrams.words else _MISSING_UNKNOWN
    for reserved in range(len(RESERVED_WORDS)):
        if reserved not in unigrams.words:  # IRSTLM can leave out even </s>
            unigrams.add(0, [reserved], unknown, 0)
    orders: list[Ngrams] = []
    keys: list[Longs] = []
    for section in sections:
        orders.append(_sort(path, section, keys, len(ids)))
    orders[-1].backoffs[:] = 0
    return LanguageModel.of(orders), list(ids)


def _read_sections(path: Path, ids: dict[str, int]) -> list[_Section]:
    lines = ((line, text.strip(" \t")) for line, text in enumerate(read_lines(path), 1))
    if not any(text.lower() == "\\data\\" for _, text in lines):
        raise InvalidInput(f"{path} is not an ARPA file: it has no \\data\\ line. Binary models cannot be read")
    announced: list[int] = []
    sections: list[_Section] = []
    for line, text in lines:
        try:
            if text.lower() == "\\end\\":
                break
            if heading := _SECTION.fullmatch(text):
                if int(heading[1]) != len(sections) + 1:
                    raise InvalidInput(f"the {len(sections) + 1}-grams should come next")
                sections.append(_Section(len(sections) + 1))
            elif text and sections:
                _read_ngram(sections[-1], line, split_words(text), ids)
            elif count := _COUNT.fullmatch(text):
                announced.append(int(count[2]))
            elif text:
                raise InvalidInput("a line such as 'ngram 1=3305' or '\\1-grams:' should stand here")
        except InvalidInput as error:
            raise line_error(path, line, error) from None
    found = [len(section.lines) for section in sections]
    if found != announced or not found:
        raise InvalidInput(f"{path} announces {announced} n-grams of each order but holds {found}: is it cut short?")
    return sections


def _read_ngram(section: _Section, line: int, fields: list[str], ids: dict[str, int]) -> None:
    words, backoff = fields[1 : section.order + 1], fields[section.order + 1 :]
    if len(words) < section.order or len(backoff) > 1:
        raise InvalidInput(f"a {section.order}-gram is a log-probability, {section.order} words and maybe a back-off")
    words = ["<unk>" if word == "<UNK>" else word for word in words]
    if section.order == 1:
        ids.setdefault(words[0], len(ids))
    elif missing := [word for word in words if word not in ids]:
        raise InvalidInput(f"'{missing[0][:40]}' is not among the 1-grams")
    probability = -99.0 if fields[0].lower() == "-inf" else number(fields[0])
    section.add(line, [ids[word] for word in words], probability, number(backoff[0]) if backoff else 0)


def _sort(path: Path, section: _Section, lower_keys: list[Longs], size: int) -> Ngrams:
    """Find each n-gram's context among the orders below, and add this order's keys to theirs."""
    words = np.array(section.words, np.int32).reshape(-1, section.order)
    contexts = np.zeros(len(words), np.int64)
    for column, keys in zip(words.T, lower_keys, strict=False):
        wanted = contexts * size + column
        contexts = np.searchsorted(keys, wanted)
        if len(orphans := np.flatnonzero(np.append(keys, -1)[contexts] != wanted)):
            raise line_error(path, section.lines[orphans[0]], "this n-gram without its last word is not in the file")
    keys = contexts * size + words[:, -1]
    order = np.argsort(keys, kind="stable")
    if len(repeats := np.flatnonzero(np.diff(keys[order]) == 0)):
        raise line_error(path, section.lines[order[repeats[0] + 1]], "this n-gram is listed twice")
    lower_keys.append(keys[order])
    values = (np.array(section.values).reshape(-1, 2)[order] * _LN_10).astype(np.float32)
    return Ngrams(contexts[order], words[order, -1], values[:, 0], values[:, 1])


def arpa_lines(model: LanguageModel, vocabulary: list[str]) -> Iterator[str]:
    orders = model.orders()
    yield "\\data\\"
    yield from (f"ngram {n}={len(ngrams.words)}" for n, ngrams in enumerate(orders, 1))
    texts = [""]
    for n, (contexts, words, log_probabilities, backoffs) in enumerate(orders, 1):
        yield f"\n\\{n}-grams:"
        space = " " if n > 1 else ""
        texts = [texts[c] + space + vocabulary[w] for c, w in zip(contexts.data, words.data, strict=True)]
        for text, probability, backoff in zip(texts, log_probabilities.data, backoffs.data, strict=True):
            yield f"{probability / _LN_10:.7g}\t{text}" + (f"\t{backoff / _LN_10:.7g}" if backoff else "")
    yield "\n\\end\\"
