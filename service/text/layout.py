"""Where a text's sentences are. All that lies between them, white space and list marks, is never shown to a model."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import sentencex

from models.translator import Span
from service.text.clauses import cut, find_clauses, shorten
from service.text.glossary import Glossary
from service.text.languages import Language
from service.text.spans import FILLER, Kept, blank, find_kept, is_decoration

_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_ICU_CHOICE = re.compile(r"\{ ?\w{1,60}, ?(?:plural|select|selectordinal), ?(?:offset:\d )?[\w=]{1,30} ?\{")
_ICU_SYNTAX = re.compile(
    _ICU_CHOICE.pattern
    + r"|\} ?(?:=\d{1,9}|zero|one|two|few|many|other|male|female) ?\{|\} ?\}(?!\}| ?[\w=]{1,30} ?\{)"
)
_COLUMN_GAP = re.compile(r"\t|   |(?<!\S)[|·](?!\S)|(?<=[a-zß-ÿ] )[>›→](?= [A-ZÀ-Þ][a-zß-ÿ])")  # or of a menu's path
_MAY_HAVE_COLUMNS = re.compile(r"[\t|·>›→]")
_LIST_MARKS = re.compile(
    r"(?:\s|[-–—+·]++(?=\s)|[-–—](?=[A-ZÀ-Þ])|\[[ xX]\]"
    rf"|^{FILLER}++:(?=\s)"  # the "[^1]:" of a footnote, the "%s:" of a program's message
    r"|(?:\d{1,3}(?:\.\d{1,3}){0,5}[.)]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})\)|(?:[a-z]|[ivx]{2,5})\.)(?=\s))*+"
)
_LETTER = re.compile(r"[^\W\d_]")
_SENTENCE_END = re.compile(
    r"""[.!?…؟।։](?<![.!?…]{2})[.!?…]*+(?P<closers>(?:["”’')\]]|\s?»)*+)"""
    rf"{FILLER}*+\s++(?=\S)|[。！？]++[」』”）]*+\s*+(?=\S)"
)
_QUOTES_AND_BRACKETS = re.compile(r"""["“”„«»‘’'()\[\]]""")
_SAID_AGAIN = re.compile(r"\b([^\W\d_]++)(?P<gap> )(?=\1\b)", re.IGNORECASE)
_NOTE = re.compile(f"(?<=[.!?]){FILLER}+")  # a footnote's mark, after its sentence
_IN_BRACKETS = re.compile(r"\[(?! )[^\[\]]++(?<! )\]")  # as a subtitle's "[door closes]"; a model garbles them
_LAST_WORD = re.compile(r"[^\W\d_]*$")


class Sentence(NamedTuple):
    """What a model is asked to translate at once. The offsets of `kept` and `terms` are in `text`."""

    start: int
    text: str
    kept: Sequence[Kept] = ()
    terms: Sequence[Kept] = ()
    continues: bool = False  # it is a later part of a long sentence

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int, continues: bool) -> "Sentence":
        """Its `start` is in this sentence."""
        kept, terms = _within(self.kept, start, end), _within(self.terms, start, end)
        return Sentence(start, self.text[start:end], kept, terms, continues)

    def outline(self) -> str:
        """The text with its spans and terms blanked."""
        return blank(self.text, sorted([*self.kept, *self.terms])) if self.kept or self.terms else self.text


def find_sentences(text: str, language: Language, glossary: Glossary | None = None) -> list[Sentence]:
    """In order. A stretch with nothing to translate holds none."""
    sentences = []
    for offset, content in _lines(text):
        kept = [span for span in find_kept(content, language) if not _COLUMN_GAP.match(content, span.start)]
        terms = glossary.find(content, kept) if glossary else []
        line = Sentence(0, content, _outside(kept, terms), terms)
        outline = line.outline()
        for start, end in _sentence_spans(outline, language):
            start, end = _trim(line, outline, start, end)
            if not _LETTER.search(outline, start, end) and not _within(terms, start, end):
                continue
            whole = len(content) == end - start
            parts = shorten(outline, start, end, language)
            for first, last in parts:
                sentence = line if whole and len(parts) == 1 else line.part(first, last, continues=first > start)
                sentences.append(sentence._replace(start=offset + first) if offset else sentence)
    return sentences


def split_clauses(sentence: Sentence, whole: Sequence[Kept], language: Language) -> list[Sentence]:
    """Every clause on its own, if there are several. No cut falls in the spans that must stay `whole`."""
    return _parts(sentence, find_clauses(blank(sentence.outline(), whole), language))


def split_repeats(sentence: Sentence, whole: Sequence[Kept]) -> list[Sentence]:
    """Cut between the words of "very very good", if there are such, since a model cannot count."""
    outline = blank(sentence.outline(), whole)
    edges = [0, *(edge for word in _SAID_AGAIN.finditer(outline) for edge in word.span("gap")), len(outline)]
    return _parts(sentence, list(zip(edges[::2], edges[1::2], strict=True)))


def _parts(sentence: Sentence, spans: Sequence[Span]) -> list[Sentence]:
    if len(spans) == 1:
        return []
    return [sentence.part(start, end, continues=sentence.continues or start > 0) for start, end in spans]


def split_at(sentence: Sentence, spans: Sequence[Kept]) -> list[Sentence]:
    """Each span on its own, and the words between them, so that no model has a span to carry."""
    parts, position = [], 0
    for span in [*spans, None]:
        between = sentence.text[position : span.start if span else None]
        if _LETTER.search(between):
            start = position + len(between) - len(between.lstrip(" ,;:.)"))
            end = position + len(between.rstrip(" ,;("))
            parts.append(sentence.part(start, end, continues=sentence.continues or start > 0))
        if span:
            parts.append(Sentence(span.start, sentence.text[span.start : span.end], [span.moved(-span.start)]))
            position = span.end
    return parts


def has_words(outline: str) -> bool:
    return _LETTER.search(outline) is not None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's offset and content. Each choice of an ICU message counts as a line."""
    has_choices = "{" in text and _ICU_CHOICE.search(text)
    if text.isprintable() and not has_choices:
        yield 0, text
        return
    for line in _LINE.finditer(text):
        is_cut = has_choices and _ICU_CHOICE.search(line[0])
        for start, end in cut(text, *line.span(), _ICU_SYNTAX) if is_cut else [line.span()]:
            yield start, text[start:end]


def _sentence_spans(outline: str, language: Language) -> Iterator[Span]:
    has_columns = "   " in outline or _MAY_HAVE_COLUMNS.search(outline)
    for start, end in cut(outline, 0, len(outline), _COLUMN_GAP) if has_columns else [(0, len(outline))]:
        start = _after_list_marks(outline, start, end)
        if stops := list(_SENTENCE_END.finditer(outline, start, end)):
            proposed = _proposed_ends(outline[start:end], language, start)
            for stop in stops:
                index = bisect_left(proposed, stop.start() + 1)
                is_proposed = index < len(proposed) and proposed[index] <= stop.end() + 2
                if is_proposed and _ends_sentence(outline, start, stop, language):
                    yield start, stop.end()
                    start = stop.end()
        yield start, end


def _proposed_ends(text: str, language: Language, offset: int) -> list[int]:
    # The library never splits inside quotation marks, and a model drops sentences from a long quotation.
    plain = _QUOTES_AND_BRACKETS.sub(" ", _NOTE.sub(lambda note: " " * len(note[0]), text))
    sentences = sentencex.segment(language.code, plain)
    return list(accumulate(map(len, sentences), initial=offset))[1:-1]


def _ends_sentence(outline: str, start: int, stop: re.Match[str], language: Language) -> bool:
    """Overrules the library where it is too eager: a sentence cut in two suffers more than two left together."""
    following = outline[stop.end() : stop.end() + 4].lstrip("-–— ")[:1]
    if following.islower() and (stop["closers"] or not outline[start].islower()):
        return False
    if following.startswith(tuple(",;:)»")):
        return False
    if outline[stop.start()] != "." or stop["closers"]:
        return True
    last_word = _LAST_WORD.search(outline, max(start, stop.start() - 12), stop.start())
    word = last_word[0] if last_word else ""
    is_initial = len(word) == 1 and word.isupper() and language.code != "en"  # the library knows English initials
    return not is_initial and word not in language.abbreviations


def _after_list_marks(outline: str, start: int, end: int) -> int:
    marks = _LIST_MARKS.match(outline, start, end)
    return marks.end() if marks else start


def _trim(line: Sentence, outline: str, start: int, end: int) -> Span:
    """Leave out white space, list marks, a footnote's mark, and the emoji and other ornaments at either end."""
    start = _after_list_marks(outline, start, end)
    end = start + len(outline[start:end].rstrip())
    if line.kept:
        spans = _within(line.kept, start, end)
        offset = start
        for span in spans:
            if offset + span.start != start or not is_decoration(span.output):
                break
            start = _after_list_marks(outline, offset + span.end, end)
        for span in reversed(spans):
            is_ornament = is_decoration(span.output) or _NOTE.match(outline, offset + span.start)
            if offset + span.end != end or end <= start or not is_ornament:
                break
            end = offset + span.start
            while end > start and outline[end - 1].isspace():
                end -= 1
    if _IN_BRACKETS.fullmatch(outline, start, end):
        return start + 1, end - 1
    return start, end


def _within(spans: Sequence[Kept], start: int, end: int) -> list[Kept]:
    """Those that begin in the range, moved so that it begins at 0."""
    if not spans:
        return []
    first, last = (bisect_left(spans, edge, key=lambda span: span.start) for edge in (start, end))
    return [span.moved(-start) for span in spans[first:last]]


def _outside(kept: list[Kept], terms: Sequence[Kept]) -> list[Kept]:
    if not terms:
        return kept
    covered = {position for term in terms for position in range(term.start, term.end)}
    return [span for span in kept if span.start not in covered]
