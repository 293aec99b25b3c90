"""What reading a document gives."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from service.text.job import Syntax


class Template(NamedTuple):
    texts: Sequence[str]
    fill: Callable[[Sequence[str]], str]  # from the texts' translations to the translated document
    format: Syntax = "text"
