"""A client's list is one post, whose poll options and captions are often too short to show their language."""

from collections.abc import Sequence
from dataclasses import replace

from service.text.job import Job
from service.text.pipeline import Pipeline
from service.text.results import Translation

_SURE = 0.75


async def translate_together(pipeline: Pipeline, texts: Sequence[str], job: Job) -> list[Translation]:
    """A text whose detected language is in doubt takes that of the surest one."""
    translations = await pipeline.translate(texts, job)
    surest = max(translations, key=_confidence)
    if _confidence(surest) < _SURE:
        return translations
    doubtful = [place for place, each in enumerate(translations) if _confidence(each) < _SURE and not each.warnings]
    again = await pipeline.translate([texts[place] for place in doubtful], replace(job, source=surest.source))
    for place, translation in zip(doubtful, again, strict=True):
        translations[place] = replace(translation, confidence=surest.confidence)
    return translations


def _confidence(translation: Translation) -> float:
    return translation.confidence or 0.0
