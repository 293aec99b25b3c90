"""A phrase's translations. The serving process imports this module to name its function, so it imports no kernel."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from models.phrase.translator import PhraseTranslator


class PhraseTranslation(NamedTuple):
    text: str
    features: dict[str, float]  # the table's scores, named as in a hypothesis


def translations_of(translator: "PhraseTranslator", phrase: str) -> list[PhraseTranslation]:
    return translator.look_up(phrase)
