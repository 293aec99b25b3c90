"""Which language a text is in."""

import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from service.text.languages import Language
from service.text.layout import has_words
from service.text.results import Notice
from service.text.spans import FILLER, blank, find_kept

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

SAMPLE_CHARACTERS = 2000
_SENTENCE_GAP = re.compile(r" (?<=\w[.!?] )")
_CAPITALISED = r"[^\W\d_a-zß-ÿ][^\W\d_A-Z]{1,30}"
_NAME = re.compile(rf"(?<=\w ){_CAPITALISED}|\b{_CAPITALISED}(?= {_CAPITALISED})")
_LOWER_CASE_WORD = re.compile(r"\b[a-zß-ÿ]{4}")
_SURE = 0.9
_loading = threading.Lock()


class Detection(NamedTuple):
    ranking: list[tuple[str, float]]  # the languages offered, best first, with confidences from 0 to 1
    stranger: str | None = None  # another language, if the text is plainly in that one

    def warnings(self) -> list[Notice]:
        if self.stranger is None:
            return []
        return [
            Notice("language", f"the text seems to be in '{self.stranger}', but was taken for '{self.ranking[0][0]}'")
        ]


def detect(text: str, languages: Sequence[str]) -> Detection:
    """Addresses, code and names say nothing of the language. With nothing to go on, every confidence is 0."""
    sentences = _SENTENCE_GAP.split(text.strip()[:SAMPLE_CHARACTERS])  # most are plain, which is quickly seen
    sample = " ".join(blank(each, find_kept(each, Language(""))) for each in sentences).replace(FILLER, " ")
    if not has_words(sample):
        return Detection([(language, 0.0) for language in languages])
    if _LOWER_CASE_WORD.search(sample):  # in a title, every word looks like a name
        sample = _NAME.sub("", sample)
    with _loading:
        ranked = _identifier().rank(f" {sample} ")
    probabilities = dict(ranked)
    offered = {language: probabilities.get(language.partition("-")[0], 0.0) for language in languages}
    total = sum(offered.values()) or 1.0
    ranking = sorted(((language, share / total) for language, share in offered.items()), key=lambda entry: -entry[1])
    likeliest, probability = ranked[0]
    if probability > _SURE and probability > total:
        return Detection([(language, share * total) for language, share in ranking], likeliest)
    return Detection(ranking)


def is_ready() -> bool:
    return _identifier.cache_info().currsize > 0


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # on first use: it takes 0.6 s and 80 MB

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
