"""What an imported artifact holds beside CTranslate2's own files."""

from importlib.util import find_spec
from typing import Literal

from pydantic import BaseModel, PositiveInt

from models.errors import Unsupported

SOURCE_PIECES = "source.spm"
TARGET_PIECES = "target.spm"
VOCABULARY = "shared_vocabulary.json"  # written by CTranslate2

Family = Literal["marian", "t5"]


class ImportedSettings(BaseModel, frozen=True, extra="forbid"):
    family: Family
    prompts: dict[str, list[str]]  # by pair, the pieces that go before a sentence: T5's task or OPUS-MT's >>target<<
    max_pieces: PositiveInt  # on either side, the prompt and the end of the sentence included


def require_extra(purpose: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise Unsupported(
            f"{purpose} needs {' and '.join(missing)}: install Passeur's optional extra, "
            "with pip install '.[huggingface]' in Passeur's folder"
        )
