"""gettext catalogues. Translations that a catalogue already has in the target language are kept."""

import re
from collections.abc import Sequence

import polib

from models.errors import InvalidInput
from service.text.documents.template import Template
from service.text.job import Job

_PLURAL_COUNT = re.compile(r"nplurals\s*=\s*([1-9])\b")
# The mark of a menu's access key, as in "E&xit" and "_Open"; but not R&D, &amp;, a query string or _private.
_ACCESS_KEY = re.compile(
    r"([^&_=\n]{0,60})(&(?=[a-z]|(?<![A-Z]&)[A-Z])(?!\w+;)|(?<!\S)_(?=[A-Z][a-z]))([^&_=\n]{1,60})"
)
_WORD_START = re.compile(r"(?<!\S)(?=[^\W\d_])")


def read_po(content: str, job: Job) -> Template:
    catalogue = _parse(content)
    declared = re.split("[-_@]", catalogue.metadata.get("Language", ""))[0].lower()
    is_target = declared in ("", job.target.partition("-")[0])
    entries = [entry for entry in catalogue if not entry.obsolete and not (is_target and _is_filled(entry))]
    # A French catalogue that is said to be the source is translated from its French.
    texts = [_texts(entry, from_translation=declared == job.source and _is_filled(entry)) for entry in entries]
    labels = [_without_access_key(text) for forms in texts for text in forms]

    def fill(translations: Sequence[str]) -> str:
        plural_count = _declare(catalogue, job.target, is_target)
        remaining = (_WORD_START.sub(mark, text, count=1) for text, (_, mark) in zip(translations, labels, strict=True))
        for entry in entries:
            if not entry.msgid_plural:
                entry.msgstr = next(remaining)
                continue
            one, many = next(remaining), next(remaining)
            forms = [one] + [many] * (plural_count - 1) if plural_count > 1 else [many]
            existing = entry.msgstr_plural if is_target else {}
            entry.msgstr_plural = {index: existing.get(index) or form for index, form in enumerate(forms)}
        return str(catalogue).replace("\n", "\r\n" if "\r\n" in content else "\n")

    return Template([text for text, _ in labels], fill)


def _without_access_key(text: str) -> tuple[str, str]:
    label = _ACCESS_KEY.fullmatch(text)
    return (label[1] + label[3], label[2]) if label else (text, "")


def _parse(content: str) -> polib.POFile:
    try:
        # polib opens a file if it is given the name of one, which a final line break rules out.
        return polib.pofile(content + "\n", encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        raise InvalidInput(f"this is not a gettext catalogue: {error}") from None


def _is_filled(entry: polib.POEntry) -> bool:
    return bool(entry.msgstr_plural and all(entry.msgstr_plural.values()) if entry.msgid_plural else entry.msgstr)


def _texts(entry: polib.POEntry, from_translation: bool) -> list[str]:
    if not entry.msgid_plural:
        return [entry.msgstr if from_translation else entry.msgid]
    forms = list(entry.msgstr_plural.values()) if from_translation else [entry.msgid, entry.msgid_plural]
    return [forms[0], forms[-1]]


def _declare(catalogue: polib.POFile, target: str, is_target: bool) -> int:
    """Make the header true of the translation, and give its number of plural forms."""
    header = catalogue.metadata
    header["Content-Type"] = "text/plain; charset=UTF-8"
    if not is_target or not header.get("Language"):
        header["Language"] = target
    if not is_target or not _PLURAL_COUNT.search(header.get("Plural-Forms", "")):
        header["Plural-Forms"] = _plural_forms(target.partition("-")[0])
    return int(_PLURAL_COUNT.findall(header["Plural-Forms"])[0])


def _plural_forms(language: str) -> str:
    from babel import UnknownLocaleError
    from babel.messages.plurals import get_plural

    try:
        forms = get_plural(language).plural_forms
    except (UnknownLocaleError, ValueError):
        forms = ""
    if forms and "1000000" not in forms:  # CLDR gives Romance languages a form for millions, which gettext does not
        return forms
    return f"nplurals=2; plural=(n {'>' if language == 'fr' else '!='} 1);"
