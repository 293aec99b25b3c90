"""HTML files. Unlike a fragment, a page declares its language, which must follow its text."""

import re
from collections.abc import Sequence

from service.text.documents.template import Template
from service.text.job import Job

_LANGUAGE = re.compile(r"""(<html\b[^<>]{0,1000}?\slang\s?=\s?["']?)[\w-]+""", re.IGNORECASE)
_CHARSET = re.compile(r"""(<meta\b[^<>]{0,1000}?charset\s?=\s?["']?)(?!utf-?8)[\w-]+""", re.IGNORECASE)


def read_page(content: str, job: Job) -> Template:
    def fill(translations: Sequence[str]) -> str:
        page = _LANGUAGE.sub(lambda match: match[1] + job.target, translations[0], count=1)
        return _CHARSET.sub(r"\1utf-8", page, count=1)

    return Template([content], fill, "html")
