"""A checkpoint's weights and pieces, in the forms that CTranslate2 and SentencePiece read."""

import base64
import json
import warnings
from pathlib import Path
from typing import Any

from models.errors import InvalidInput
from models.runtime import Precision
from training.huggingface.checkpoint import Checkpoint

# Of a Transformer's attention, the mean of the next to last layer's heads follows word alignments best
# (Garg et al., 2019, "Jointly Learning to Align and Translate with Transformer Models").
ALIGNMENT_LAYER = -2


def convert_weights(checkpoint: Checkpoint, folder: Path, precision: Precision) -> None:
    import numpy as np
    import transformers
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            model, report = model_class.from_pretrained(path, output_loading_info=True, **options)
            if missing := sorted(report["missing_keys"]):  # Transformers would leave them random
                raise ValueError(f"{len(missing)} of its weights are missing, such as {missing[0]}")
            return model

        def _load(self) -> Any:
            spec = super()._load()
            spec.decoder.alignment_layer = np.int16(max(len(spec.decoder.layer) + ALIGNMENT_LAYER, 0))
            spec.decoder.alignment_heads = np.int16(0)  # all
            return spec

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message="Recommended: pip install sacremoses")  # which it never calls
            Converter(str(checkpoint.folder)).convert(str(folder), quantization=precision, force=True)
    except Exception as error:  # each library on the way has its own error for a damaged file
        raise InvalidInput(f"{checkpoint.name} cannot be converted: {error}") from error


def t5_pieces(checkpoint: Checkpoint) -> bytes:
    """T5's SentencePiece model, rebuilt if need be: Transformers 5 saves only `tokenizer.json`."""
    if (checkpoint.folder / "spiece.model").is_file():
        return checkpoint.file("spiece.model").read_bytes()
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    tokenizer = json.loads(checkpoint.file("tokenizer.json").read_bytes())
    if tokenizer["model"]["type"] != "Unigram":
        raise InvalidInput(f"{checkpoint.name} has no spiece.model, and its tokenizer.json is not SentencePiece's")
    model, kinds = ModelProto(), ModelProto.SentencePiece
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    for index, (piece, score) in enumerate(tokenizer["model"]["vocab"]):
        kind = kinds.CONTROL if piece in special else kinds.NORMAL
        model.pieces.add(
            piece=piece, score=score, type=kinds.UNKNOWN if index == tokenizer["model"]["unk_id"] else kind
        )
    normalizer = tokenizer["normalizer"] or {}
    for step in normalizer.get("normalizers", [normalizer]):
        if step.get("precompiled_charsmap"):
            model.normalizer_spec.precompiled_charsmap = base64.b64decode(step["precompiled_charsmap"])
    return bytes(model.SerializeToString())
