"""What is wrong with a model's translation of a sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from models.translator import Hypothesis
from service.text.languages import Languages
from service.text.lexicons import WORD_KINDS, fold
from service.text.results import NoticeCode
from service.text.sentences.draft import PLACEHOLDER, Draft
from service.text.sentences.names import find_lost_names
from service.text.sentences.numbers import DIGIT, changes_magnitude, find_changed_numbers, find_lost_units
from service.text.sentences.repetition import repeats_wrongly
from service.text.spans import FILLER, Kept, blank, is_positional

_SHORTEST, _LONGEST = 0.5, 1.9  # of the expected length
_ODD = re.compile(r"[^ -~À-ÿŒœ«»„“”‚–—…€£°ºª¿¡²³⟦⟧]")
_RARE_MARK = re.compile(rf"[^\w\s -~\u0300-\u036f«»“”‘’´\xad\u2010\u2011–—…€£°{FILLER}]")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_LONGEST_FRAGMENT = 30  # characters; with so little to go on, a model makes words up, and a second search is cheap
_SLACK = 12  # characters; short texts vary more


class Verdict(NamedTuple):
    is_broken: bool = False  # a placeholder is missing, repeated or out of a required order
    lost: Sequence[Kept] = ()  # names, numbers and terms
    flaws: Sequence[NoticeCode] = ()  # what a caller can live with, if warned
    is_doubtful: bool = False  # it has a word that may be made up: another is better, but this is worth no warning

    @property
    def rank(self) -> tuple[bool, int, int, bool]:
        """The lesser is the better."""
        return self.is_broken, len(self.lost), len(self.flaws), self.is_doubtful

    @property
    def is_damaged(self) -> bool:
        """Whether the translation must not be returned at all."""
        return self.is_broken or bool(self.lost)


SOUND = Verdict()
BROKEN = Verdict(is_broken=True)


def check(draft: Draft, output: str, hypothesis: Hypothesis) -> Verdict:
    """`output` is the hypothesis polished, with its placeholders still in it."""
    if (draft.hidden or "⟦" in output or "⟧" in output) and not _carries_placeholders(draft, output):
        return BROKEN
    lost = _find_lost(draft, PLACEHOLDER.sub(FILLER, output) if draft.hidden else output, hypothesis)
    if draft.is_tokenised:
        return Verdict(lost=lost) if lost else SOUND
    flaws = _length_flaws(draft.input, output, draft.languages)
    if changes_magnitude(draft.input, output, draft.languages):
        flaws.append("magnitude")
    if hypothesis.cut_short:
        flaws.append("cut_short")
    if not (output.isascii() and output.isprintable()) and _is_garbled(output, draft):
        flaws.append("garbled")
        lost += [Kept(*mark.span(), mark[0]) for mark in _RARE_MARK.finditer(draft.visible)]
    if "repetition" not in flaws and repeats_wrongly(draft.input, output, draft.languages):
        flaws.append("repetition")
    is_doubtful = len(draft.input) <= _LONGEST_FRAGMENT and _has_made_up_word(output, draft)
    return Verdict(False, lost, flaws, is_doubtful) if lost or flaws or is_doubtful else SOUND


def _carries_placeholders(draft: Draft, output: str) -> bool:
    numbers = list(map(int, PLACEHOLDER.findall(output)))
    if sorted(numbers) != list(range(len(draft.hidden))) or output.count("⟦") + output.count("⟧") != 2 * len(numbers):
        return False
    in_order = [number for number in numbers if is_positional(draft.hidden[number].output)]
    return in_order == sorted(in_order)


def _find_lost(draft: Draft, output: str, hypothesis: Hypothesis) -> list[Kept]:
    source, lost = draft.visible, []
    if terms := [term for term in draft.sentence.terms if term not in draft.hidden]:
        source = blank(source, terms)
        wanted = Counter(term.output for term in terms)
        lost += [term for term in terms if _count_term(term.output, output) < wanted[term.output]]
    lost += find_lost_names(source, output, draft.casing.names, draft.languages)
    if DIGIT.search(source):
        lost += find_changed_numbers(source, output, draft.languages)
    lost += find_lost_units(source, output, draft.languages)  # one beside a lost number is hidden with it
    for text in hypothesis.lost:
        lost += [Kept(*word.span(), word[0]) for word in re.finditer(rf"\w*{re.escape(text)}\w*", source)]
    return lost


def _is_garbled(output: str, draft: Draft) -> bool:
    """A model that spells a rare character byte by byte may end with another."""
    letters = draft.languages.target.letters
    if letters is None:
        return "\ufffd" in output
    return any(
        odd not in draft.input and odd.lower() not in letters + draft.input.lower() for odd in _ODD.findall(output)
    )


def _has_made_up_word(output: str, draft: Draft) -> bool:
    """Whether one word is neither of the target language nor a copied name. Several are jargon: no search helps."""
    own, other = draft.languages.target_lexicon, draft.languages.lexicon
    if not own or not other:
        return False
    source = fold(draft.input)
    unknown = [word for word in _LONG_WORD.findall(output) if not own.knows(word)]
    return sum(fold(word) not in source or other.kind(word) in WORD_KINDS for word in unknown) == 1


def _count_term(term: str, output: str) -> int:
    if term[0].islower():
        output = output[:1].lower() + output[1:]
    return len(re.findall(rf"(?<![\w-]){re.escape(term)}(?![\w-])", output))


def _length_flaws(source: str, output: str, languages: Languages) -> list[NoticeCode]:
    if not output:
        return ["omission"]
    if languages.source.relative_length is None or languages.target.relative_length is None:
        return []
    expected = len(source) * languages.target.relative_length / languages.source.relative_length
    if len(output) < _SHORTEST * (expected - _SLACK):
        return ["omission"]
    return ["repetition"] if len(output) > _LONGEST * (expected + _SLACK) else []
