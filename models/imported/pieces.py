"""Text to an imported model's pieces, and back."""

import codecs
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from models.translator import Span

END = "</s>"
UNKNOWN = "<unk>"
HOLE = "\ufffd"  # an unknown piece, as text
_SPACE = "▁"
_CONTROL = re.compile(r"<\w+>|>>\w+<<")  # <unk>, <pad>, <extra_id_0>, >>fra<<
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
# OPUS-MT's training text had its punctuation straightened, so its vocabularies may lack these.
_PLAIN_PUNCTUATION = dict(zip("‘’‚“”„«»–—", '\'\'\'"""""--', strict=True))


class Pieces:
    """A SentencePiece model that cuts text, and the network's vocabulary, which in OPUS-MT is a different list."""

    def __init__(self, path: Path, vocabulary: frozenset[str]) -> None:
        self._model = SentencePieceProcessor(model_proto=path.read_bytes())
        self._vocabulary = vocabulary
        self._straighten = {ord(mark): plain for mark, plain in _PLAIN_PUNCTUATION.items() if mark not in vocabulary}

    def encode(self, text: str) -> list[str]:
        pieces = self._model.encode(text.translate(self._straighten), out_type=str)
        return [piece if piece in self._vocabulary else UNKNOWN for piece in pieces]

    def spans(self, text: str) -> list[Span]:
        """Where in `text` each of its pieces comes from, a space before it included."""
        mapping = self._model.encode(text.translate(self._straighten), return_type="offset_mapping")
        spans: list[Span] = mapping["offsets"]
        return spans


def spell(pieces: Sequence[str]) -> list[str]:
    """The text of each piece. A character of several byte pieces goes to the last of them."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def spell_special(piece: str) -> str:
        if byte := _BYTE.fullmatch(piece):
            return decoder.decode(bytes.fromhex(byte[1]))
        return HOLE if _CONTROL.fullmatch(piece) else piece.replace(_SPACE, " ")

    return [spell_special(piece) if piece[-1] in "<>" else piece.replace(_SPACE, " ") for piece in pieces]


def spans_of(parts: Sequence[str]) -> list[Span]:
    """Where each part lies once they are joined."""
    return list(pairwise(accumulate(map(len, parts), initial=0)))
