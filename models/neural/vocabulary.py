"""Text to pieces and back, and the conventions that all networks share.

A source is its pieces, then `END`. A decoder's first input is the target language's tag, such as `<fr>`.
"""

from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from models.translator import Span

PAD, UNKNOWN, END = 0, 1, 2
PIECES = "pieces.model"
SOURCE_PIECES = "source.model"  # only in artifacts whose sources have a vocabulary of their own


class Vocabulary:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._pieces = SentencePieceProcessor(model_proto=model, num_threads=1)

    @classmethod
    def read(cls, path: Path) -> "Vocabulary":
        return cls(path.read_bytes())

    def __len__(self) -> int:
        return len(self._pieces)

    def tag(self, language: str) -> int:
        return int(self._pieces.piece_to_id(f"<{language}>"))

    def encode(self, text: str) -> list[int]:
        """A sentence's pieces, `END` included."""
        return [*self._pieces.encode(text), END]

    def decode(self, pieces: Sequence[int]) -> str:
        return " ".join(self._pieces.decode(list(pieces)).splitlines())  # byte pieces can spell a line break

    def spans(self, text: str) -> list[Span]:
        """Where in `text` each of its pieces lies, `END` aside."""
        return list(self._pieces.encode_as_offset_mapping(text)["offsets"])
