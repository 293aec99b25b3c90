"""Translation memories in TMX."""

import lzma
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, ParseError, iterparse

from models.errors import InvalidInput
from models.translator import Direction
from training.corpus.files import File, Pair, open_file
from training.corpus.sides import SOURCE, TARGET, is_exact, side_of_language

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_FORMATTING_CODES = {"bpt", "ept", "it", "ph", "ut"}  # these hold the original document's markup, not its text


def read_tmx(file: File, direction: Direction, dropped: Counter[str]) -> Iterator[Pair]:
    side_of = cache(lambda language: side_of_language(language, direction))
    languages: set[str] = set()
    found = False
    for unit in _units(file):
        texts: dict[int | None, str] = {}
        for variant in unit.iterfind("{*}tuv"):
            language = variant.get(_LANGUAGE) or variant.get("lang", "")
            languages.add(language)
            side = side_of(language)
            if side not in texts or is_exact(language, direction):  # fr-CA, if asked for, beats fr-FR
                texts[side] = "".join(map(_text, variant.iterfind("{*}seg")))
        if SOURCE in texts and TARGET in texts:
            found = True
            yield texts[SOURCE], texts[TARGET]
        else:
            dropped["a language is missing"] += 1
    if not found:
        raise InvalidInput(f"{file} has no {direction} pairs; its languages: {', '.join(sorted(languages)) or 'none'}")


def _units(file: File) -> Iterator[Element]:
    body = Element("body")
    with open_file(file) as content:
        try:
            for event, element in iterparse(content, ("start", "end")):
                if event == "start" and _name(element) == "body":
                    body = element
                elif event == "end" and _name(element) == "tu":
                    yield element
                    body.clear()  # so that memory does not grow with the file
        except (ParseError, ValueError, LookupError, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InvalidInput(f"{file} is not a readable TMX file: {error}") from error


def _text(element: Element) -> str:
    inner = (("" if _name(child) in _FORMATTING_CODES else _text(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
