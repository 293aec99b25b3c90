"""The pipeline's results in LibreTranslate's shapes."""

from collections.abc import Iterable, Sequence
from typing import NotRequired, TypeVar

from typing_extensions import TypedDict

from service.libretranslate.fields import TranslateFields
from service.libretranslate.languages import public_code
from service.text.report import TranslationWarning
from service.text.results import Notice, Translation

Value = TypeVar("Value")

_MOST_DETECTIONS = 3


class Detection(TypedDict):
    """`confidence` is from 0 to 100."""

    confidence: float
    language: str


class Translated(TypedDict):
    """If `q` is a list, each field is a list with an entry for each text. `warnings` is Passeur's own."""

    translatedText: str | list[str]
    detectedLanguage: NotRequired[Detection | list[Detection]]
    alternatives: NotRequired[list[str] | list[list[str]]]
    warnings: NotRequired[list[TranslationWarning] | list[list[TranslationWarning]]]


def translated(translations: Sequence[Translation], fields: TranslateFields) -> Translated:
    def shaped(values: list[Value]) -> Value | list[Value]:
        return values[0] if isinstance(fields.q, str) else values

    answer = Translated(translatedText=shaped([each.text for each in translations]))
    if translations[0].confidence is not None:
        found = [detections([(each.source, each.confidence or 0.0)])[0] for each in translations]
        answer["detectedLanguage"] = shaped(found)
    if fields.alternatives:
        others = shaped([_others(each) for each in translations])
        answer["alternatives"] = others
    if any(each.warnings for each in translations):
        warnings = shaped([described(each.warnings) for each in translations])
        answer["warnings"] = warnings
    return answer


def detections(ranking: Sequence[tuple[str, float]]) -> list[Detection]:
    """With nothing to go on, clients expect English."""
    found = [Detection(confidence=round(100 * share, 1), language=public_code(code)) for code, share in ranking]
    return [each for each in found[:_MOST_DETECTIONS] if each["confidence"]] or [Detection(confidence=0, language="en")]


def described(warnings: Iterable[Notice]) -> list[TranslationWarning]:
    return [{"code": code, "message": message} for code, message in warnings]


def _others(translation: Translation) -> list[str]:
    texts = dict.fromkeys(each.text for each in translation.alternatives)
    return [text for text in texts if text and text != translation.text]
