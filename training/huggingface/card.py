"""What a pretrained model's card says of it, carried into the artifact's."""

from pathlib import Path

from models.artifact import Manifest
from models.errors import InvalidInput
from training.huggingface.checkpoint import Checkpoint


def read_metadata(checkpoint: Checkpoint) -> tuple[str | None, list[str]]:
    """The licence and the training data, from the card's YAML header."""
    import yaml
    from huggingface_hub.repocard import REGEX_YAML_BLOCK

    header = REGEX_YAML_BLOCK.search(checkpoint.card)
    try:
        metadata = dict(yaml.safe_load(header[2]) or {}) if header else {}
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise InvalidInput(f"the header of {checkpoint.name}'s README.md cannot be read: {error}") from error
    licence = metadata.get("license_name") or metadata.get("license")  # "other" comes with a name
    return ", ".join(_as_list(licence)) or None, _as_list(metadata.get("datasets"))


def write_card(path: Path, checkpoint: Checkpoint, manifest: Manifest) -> None:
    origin = f"the folder `{checkpoint.name}`"
    if checkpoint.commit:
        origin = f"<https://huggingface.co/{checkpoint.name}>, commit `{checkpoint.commit}`"
    lines = [
        f"# {manifest.description}",
        "",
        f"- **Origin:** {origin}",
        f"- **Licence:** {manifest.licence or 'not stated by its authors; ask them before you use or share it'}",
        f"- **Pairs:** {', '.join(map(str, manifest.languages))}",
        "- **Changes:** the weights were converted to CTranslate2's format.",
    ]
    if checkpoint.card:
        lines += ["", "Its authors' own card follows.", "", checkpoint.card]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _as_list(value: object) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item]
