"""Clean pairs made more like what a service is sent: placeholders, odd spellings, capitals, several sentences."""

import re
from collections.abc import Iterator, Sequence
from random import Random

import regex

from training.corpus.files import Pair

PLACEHOLDERS = [f"⟦{number}⟧" for number in range(10)]

_SPAN = re.compile(r"[A-Z][\w-]+(?: [A-Z][\w-]+)*|\d+(?:[.,:]\d+)*|\b[a-z]{5,}\b")  # names, numbers, long words
_NAME = re.compile(r"(?<= )[A-Z][a-z]{3,}")
_GLUED = regex.compile(r"[\p{Cased}\d_⟦⟧]")  # Chinese, Thai or Korean may touch a name or a number
_RARE_LETTERS = "ñíúãëïøåłšžčćğışđ"
_HEADLINE_CHARACTERS = 110
_JOINED_CHARACTERS = 500


def augment(pairs: Sequence[Pair], rng: Random) -> Iterator[Pair]:
    """One pair for each given, all of one direction."""
    for source, target in pairs:
        if rng.random() < 0.03 and len(source) + len((other := rng.choice(pairs))[0]) < _JOINED_CHARACTERS:
            source, target = f"{source} {other[0]}", f"{target} {other[1]}"
        if rng.random() < 0.12:
            source, target = with_placeholders(source, target, rng)
        if rng.random() < 0.03:
            source, target = _misspell_name(source, target, rng)
        if rng.random() < 0.06 and source[-1] == target[-1] == ".":
            source, target = source[:-1], target[:-1]
        yield _recase(_retype(source, rng), target, rng)


def with_placeholders(source: str, target: str, rng: Random) -> Pair:
    """Replace spans that stand once on both sides, so that the model learns to carry a placeholder across."""
    spans = [span for span in _SPAN.findall(source) if source.count(span) == target.count(span) == 1]
    unused = rng.sample(PLACEHOLDERS, len(PLACEHOLDERS))
    for span in rng.sample(spans, min(len(spans), rng.choice((1, 1, 2, 3, 6)))):
        if _stands_alone(span, source) and _stands_alone(span, target):
            mark = unused.pop()
            source, target = source.replace(span, mark), target.replace(span, mark)
    if len(unused) == len(PLACEHOLDERS) and rng.random() < 0.3:  # as a link or an emoji stands beside a sentence
        form = rng.choice(("{0} {1}", "{0} {1}", "{1} {0}"))
        source, target = form.format(source, unused[0]), form.format(target, unused[0])
    return source, target


def _stands_alone(span: str, text: str) -> bool:
    before, _, after = text.partition(span)
    return text.count(span) == 1 and not _GLUED.search(before[-1:] + after[:1])


def _misspell_name(source: str, target: str, rng: Random) -> Pair:
    """A name is copied as it is, however rare its letters."""
    names = [name for name in _NAME.findall(source) if name in target]
    if not names:
        return source, target
    name = rng.choice(names)
    place = rng.randrange(1, len(name))
    odd = name[:place] + rng.choice(_RARE_LETTERS) + name[place + 1 :]
    return source.replace(name, odd), target.replace(name, odd)


def _retype(source: str, rng: Random) -> str:
    if rng.random() < 0.15:
        source = source.replace("'", "’")
    if rng.random() < 0.3:
        source = re.sub(r" (?=[?!;:])", "", source.replace("« ", '"').replace(" »", '"'))
    return source


def _recase(source: str, target: str, rng: Random) -> Pair:
    draw, is_short = rng.random(), len(source) < _HEADLINE_CHARACTERS
    if draw < 0.012 and is_short and source != source.upper():  # a script without capitals cannot ask for them
        return source.upper(), target.upper()
    if 0.02 < draw < 0.035:
        return source.lower(), target
    if 0.04 < draw < 0.06 and is_short:
        return " ".join(word[0].upper() + word[1:] if len(word) > 3 else word for word in source.split()), target
    return source, target
