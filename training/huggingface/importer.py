"""From a pretrained model to an artifact."""

from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from models.artifact import CARD, Artifact, Manifest, check_destination, write_artifact
from models.errors import InvalidInput, Unsupported
from models.imported.settings import SOURCE_PIECES, TARGET_PIECES, ImportedSettings, require_extra
from models.runtime import Precision
from training.huggingface.card import read_metadata, write_card
from training.huggingface.checkpoint import Checkpoint
from training.huggingface.conversion import convert_weights, t5_pieces
from training.huggingface.languages import marian_prompts, t5_prefixes

USUAL_MAX_PIECES = 512  # T5's positions are relative, but it was trained on no more


def import_model(
    name_or_folder: str,
    out: Path,
    *,
    sources: Sequence[str] = (),
    targets: Sequence[str] = (),
    prefix: str | None = None,
    revision: str | None = None,
    precision: Precision = "int8",
) -> Artifact:
    """`sources` and `targets` narrow the model's own languages, or name them when it does not."""
    require_extra("importing a Hugging Face model", "ctranslate2", "transformers")
    check_destination(out)
    checkpoint = Checkpoint.open(name_or_folder, revision)
    config = checkpoint.read_json("config.json")
    match family := config.get("model_type"):
        case "marian":
            if prefix is not None:
                raise InvalidInput(f"--prefix is for T5 models, and {checkpoint.name} is a Marian model")
            if checkpoint.read_json("tokenizer_config.json").get("separate_vocabs"):
                raise Unsupported(f"{checkpoint.name} has two vocabularies, which CTranslate2 does not convert")
            pieces = {name: checkpoint.file(name).read_bytes() for name in (SOURCE_PIECES, TARGET_PIECES)}
            prompts = marian_prompts(checkpoint, sources, targets)
        case "t5":
            prefixes = t5_prefixes(checkpoint, sources, targets, prefix)
            pieces = dict.fromkeys((SOURCE_PIECES, TARGET_PIECES), t5_pieces(checkpoint))
            cutter = _load_pieces(checkpoint, pieces[SOURCE_PIECES])
            prompts = {pair: cutter.encode(words, out_type=str) for pair, words in prefixes.items()}
        case _:
            raise Unsupported(
                f"{checkpoint.name} has the architecture '{family or 'unknown'}'; "
                "Passeur imports 'marian' (OPUS-MT) and 't5'"
            )
    if not prompts:
        raise InvalidInput("--source and --target must name different languages")
    max_pieces = config.get("max_position_embeddings", USUAL_MAX_PIECES)
    settings = ImportedSettings.model_validate(
        {"family": family, "prompts": {str(pair): prompts[pair] for pair in prompts}, "max_pieces": max_pieces}
    )
    licence, training_data = read_metadata(checkpoint)
    manifest = Manifest(
        kind="imported",
        languages=list(prompts),
        description=f"{checkpoint.name}, imported in {precision}",
        licence=licence,
        settings=settings.model_dump(),
        training_data=training_data,
    )
    checkpoint.fetch_weights()
    with write_artifact(out, manifest) as folder:
        convert_weights(checkpoint, folder, precision)
        for name, content in pieces.items():
            (folder / name).write_bytes(content)
        write_card(folder / CARD, checkpoint, manifest)
    return Artifact.open(out)


def _load_pieces(checkpoint: Checkpoint, content: bytes) -> SentencePieceProcessor:
    try:
        model = SentencePieceProcessor()
        model.load_from_serialized_proto(content)
    except RuntimeError as error:
        raise InvalidInput(f"{checkpoint.name} has a damaged SentencePiece model: {error}") from error
    return model
