"""A sentence as a model is shown it, and the way back from the model's output to the caller's translation."""

import re
from collections.abc import Sequence

from models.translator import Alignment, Hypothesis, PhraseStep
from service.text import typography
from service.text.languages import Languages
from service.text.layout import Sentence
from service.text.results import Alternative, Piece
from service.text.sentences.capitals import read_capitals, restore_stress
from service.text.sentences.names import respell
from service.text.sentences.numbers import DIGIT
from service.text.sentences.offsets import span_mover
from service.text.spans import Kept, blank, is_count

MAX_HIDDEN = 10
PLACEHOLDER = re.compile(r"⟦([0-9])⟧")


def placeholder(number: int) -> str:
    return f"⟦{number % MAX_HIDDEN}⟧"


class Draft:
    """`hidden` spans are shown as placeholders. Names, numbers and terms are hidden only once a model has lost them:
    it writes better grammar around words that it can read. For that reason too, a field that holds a count, such as
    `%d`, is at first shown as a number: `prompt` is `input` with those stand-ins."""

    __slots__ = (
        "casing",
        "hidden",
        "input",
        "is_tokenised",
        "languages",
        "prompt",
        "sentence",
        "stand_ins",
        "visible",
        "written",
    )

    def __init__(
        self,
        sentence: Sentence,
        languages: Languages,
        hidden: Sequence[Kept],
        is_tokenised: bool = False,
        is_first: bool = True,
    ) -> None:
        self.sentence = sentence
        self.languages = languages
        self.hidden = hidden
        self.is_tokenised = is_tokenised
        self.visible = blank(sentence.text, hidden) if hidden else sentence.text
        self.written = typography.normalise(_mask(sentence.text, hidden) if hidden else sentence.text)
        self.casing = read_capitals(self.written, languages, is_tokenised)
        self.input = self.prompt = self.casing.text
        self.stand_ins: Sequence[tuple[str, str]] = ()
        if hidden and is_first and not DIGIT.search(self.visible):
            # As long as a placeholder, so that offsets hold.
            self.stand_ins = [
                (placeholder(number), f"73{number % 10}") for number, span in enumerate(hidden) if is_count(span.output)
            ]
            for mark, stand_in in self.stand_ins:
                self.prompt = self.prompt.replace(mark, stand_in)

    def hiding(self, spans: Sequence[Kept]) -> "Draft":
        hidden: list[Kept] = []
        for span in sorted({*self.hidden, *spans}, key=lambda span: (span.start, -span.end)):
            if not hidden or span.start >= hidden[-1].end:
                hidden.append(span)
        return Draft(self.sentence, self.languages, hidden, self.is_tokenised, is_first=False)

    def polish(self, hypothesis: Hypothesis) -> str:
        """The translation, but for its placeholders."""
        output = self._without_stand_ins(hypothesis.text)
        if self.is_tokenised:
            return output
        if self.casing.stressed:
            output = restore_stress(output, self.casing, hypothesis.alignment)
        if self.casing.names or self.casing.possible_names:
            output = respell(output, self.input, [*self.casing.names, *self.casing.possible_names], self.languages)
        output = typography.tidy(output, self.written, self.languages)
        if self.casing.is_shouting:
            return output.upper()
        if self.sentence.continues:
            return typography.uncapitalise(output, self.input, self.languages.target)
        return output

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
        for mark, stand_in in self.stand_ins:
            output = re.sub(rf"(?<!\d){stand_in}(?!\d)", mark, output)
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
                text = text.rstrip(" ") + " " * (not source[span.start - 1 : span.start].isalnum())
            if following.lstrip(" ")[:1].isalnum():
                following = " " * (not source[span.end : span.end + 1].isalnum()) + following.lstrip(" ")
            text += filling + following
        return text


def _mask(text: str, hidden: Sequence[Kept]) -> str:
    parts: list[str] = []
    position = 0
    for number, (start, end, _) in enumerate(hidden):
        before, after = (" " * text[edge : edge + 1].isalnum() for edge in (start - 1, end))
        parts += text[position:start], before, placeholder(number), after
        position = end
    return "".join(parts) + text[position:]
