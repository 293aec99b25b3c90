"""A sentence as a model is shown it, and the way back from the model's output to the caller's translation."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from models.translator import Alignment, Hypothesis, PhraseStep
from service.text import typography
from service.text.languages import Languages
from service.text.layout import Sentence
from service.text.results import Alternative, Piece
from service.text.sentences.capitals import Casing, read_capitals
from service.text.sentences.names import respell
from service.text.sentences.numbers import DIGIT
from service.text.sentences.offsets import span_mover
from service.text.sentences.stress import restore_stress
from service.text.spans import Kept, blank, is_count, is_length

MAX_HIDDEN = 10
PLACEHOLDER = re.compile(r"⟦([0-9])⟧")


def placeholder(number: int) -> str:
    return f"⟦{number % MAX_HIDDEN}⟧"


@dataclass(slots=True)
class Draft:
    """`hidden` spans are shown as placeholders. Names, numbers and terms are hidden only once a model has lost them:
    it writes better grammar around words that it can read. For that reason too, a span that holds a count or a length,
    such as `%d`, is at first shown as a made-up one."""

    sentence: Sentence
    languages: Languages
    hidden: Sequence[Kept]
    is_tokenised: bool = False
    may_stand_in: bool = True
    copied: Collection[str] = ()  # capitalised words that a model has taken for names
    visible: str = field(init=False)  # the sentence with its hidden spans blanked
    written: str = field(init=False)  # with placeholders, and in one spelling
    casing: Casing = field(init=False)
    stand_ins: dict[str, str] = field(init=False)  # by placeholder
    prompt: str = field(init=False)  # `input` with those stand-ins

    def __post_init__(self) -> None:
        text, hidden = self.sentence.text, self.hidden
        self.visible = blank(text, hidden) if hidden else text
        self.written = typography.normalise(_mask(text, hidden) if hidden else text)
        lexicon = None if self.is_tokenised else self.languages.lexicon
        self.casing = read_capitals(self.written, self.languages, lexicon, self.copied)
        self.stand_ins = _stand_ins(hidden) if hidden and self.may_stand_in and not DIGIT.search(self.visible) else {}
        self.prompt = self.input
        for mark, stand_in in self.stand_ins.items():
            self.prompt = self.prompt.replace(mark, stand_in)

    @property
    def input(self) -> str:
        return self.casing.text

    def hiding(self, spans: Sequence[Kept]) -> "Draft":
        hidden: list[Kept] = []
        for span in sorted({*self.hidden, *spans}, key=lambda span: (span.start, -span.end)):
            if not hidden or span.start >= hidden[-1].end:
                hidden.append(span)
        return replace(self, hidden=hidden, may_stand_in=False)

    def polish(self, hypothesis: Hypothesis) -> str:
        """The translation, but for its placeholders."""
        output, casing = hypothesis.text, self.casing
        if self.is_tokenised:
            return self._without_stand_ins(output)
        if casing.stressed:
            output = restore_stress(output, self.input, casing.stressed, hypothesis.alignment)
        output = self._without_stand_ins(output)
        if casing.names or casing.likely_names:
            output = respell(output, self.input, [*casing.names, *casing.likely_names], self.languages)
        output = typography.tidy(output, self.written, self.languages)
        return output.upper() if casing.is_shouting else output

    def restore(self, polished: str, hypothesis: Hypothesis) -> Alternative:
        """Each placeholder must stand in `polished` exactly once."""
        text = self._unmask(polished) if self.hidden else polished
        piece = Piece((0, len(self.sentence.text)), (0, len(text)))
        if hypothesis.alignment or hypothesis.derivation:
            to_source = span_mover(self.input, self.sentence.text)
            to_target = span_mover(self._without_stand_ins(hypothesis.text), text)
            if found := hypothesis.alignment:
                words = list(map(to_source, found.source_words)), list(map(to_target, found.target_words))
                piece = piece._replace(alignment=Alignment(*words, found.weights))
            steps = [
                PhraseStep(to_source(step.source_span), self._unmask(self._without_stand_ins(step.target)), step.score)
                for step in hypothesis.derivation or ()
            ]
            piece = piece._replace(derivation=steps)
        return Alternative(text, [piece], hypothesis.score, hypothesis.features)

    def _without_stand_ins(self, output: str) -> str:
        for mark, stand_in in self.stand_ins.items():
            written = stand_in.replace("m", r" ?(?:m|mètres|meters|metres)\b")
            output = re.sub(rf"(?<!\d){written}(?!\d)", mark, output)
        return output

    def _unmask(self, output: str) -> str:
        source = self.sentence.text
        text, *rest = PLACEHOLDER.split(output)
        for number, following in zip(rest[::2], rest[1::2], strict=True):
            span = self.hidden[int(number)]
            filling = span.output
            if span in self.sentence.terms:
                text = typography.elide(text, filling, self.languages.target)
                starts_sentence = not text and source[0].isupper() and filling.partition(" ")[0].islower()
                filling = typography.capitalise(filling) if starts_sentence else filling
            # A span touches a word in the translation if, and only if, it did in the source.
            if text.rstrip(" ")[-1:].isalnum():
                text = text.rstrip(" ") + ("" if _is_in_word(source, span.start - 1) else " ")
            if following.lstrip(" ")[:1].isalnum():
                following = ("" if _is_in_word(source, span.end) else " ") + following.lstrip(" ")
            text += filling + following
        return text


def _stand_ins(hidden: Sequence[Kept]) -> dict[str, str]:
    """Each is as long as a placeholder, so that offsets hold."""
    stand_ins = {}
    for number, span in enumerate(hidden[:MAX_HIDDEN]):
        if is_count(span.output):
            stand_ins[placeholder(number)] = f"73{number}"
        elif is_length(span.output):
            stand_ins[placeholder(number)] = f"6{number}m"
    return stand_ins


def _is_in_word(text: str, offset: int) -> bool:
    return text[offset : offset + 1].isalnum()


def _mask(text: str, hidden: Sequence[Kept]) -> str:
    parts: list[str] = []
    position = 0
    for number, (start, end, _) in enumerate(hidden):
        before, after = (" " if _is_in_word(text, edge) else "" for edge in (start - 1, end))
        parts += text[position:start], before, placeholder(number), after
        position = end
    return "".join(parts) + text[position:]
