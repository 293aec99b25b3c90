"""Asks a model whether a capitalised word is one that it can translate, or a name.

Models take "Cancel" for a name and copy it, and take "Lefèvre" for a word and garble it. A word is one whose
translation translates back to it.
"""

from collections.abc import Collection

from models.translator import Hypothesis, SearchOptions
from service.text.chain import Chain


async def look_up(chain: Chain, words: Collection[str]) -> dict[str, str | None]:
    """Each word's translation, the word itself if the model copies it, or None if the model does not know it.

    The result is empty if the models do not translate both ways.
    """
    back = chain.reversed()
    if back is None or not words:
        return {}
    forms = [form for word in words for form in (word, word.lower())]
    translations = await chain.translate(forms, SearchOptions(chain.direction))
    there = {form: _bare(found[0]) for form, found in zip(forms, translations, strict=True)}
    changed = [form for form in forms if there[form].lower() != form.lower()]
    echoes = await back.translate([there[form] for form in changed], SearchOptions(back.direction, n_best=2))
    known = {
        form: there[form]
        for form, found in zip(changed, echoes, strict=True)
        if any(_bare(echo).lower() == form.lower() for echo in found)
    }
    return {
        word: known.get(word)
        or known.get(word.lower())
        or (word if there[word.lower()].lower() == word.lower() else None)
        for word in words
    }


def _bare(hypothesis: Hypothesis) -> str:
    return hypothesis.text.strip(" .!")
