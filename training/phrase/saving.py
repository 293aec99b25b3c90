"""A phrase-based system, sealed as an artifact."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from models.artifact import CARD, Artifact, Manifest, write_artifact
from models.phrase.system import PhraseSystem
from models.translator import Direction


def save(system: PhraseSystem, direction: Direction, origins: Sequence[str], dev_bleu: float | None, out: Path) -> None:
    manifest = Manifest(
        kind="phrase",
        languages=[direction],
        description=f"Phrase-based, with {len(system.table.scores):,} phrase pairs",
        settings=system.settings.model_dump(),
        training_data=list(origins),
        scores={} if dev_bleu is None else {"dev_bleu": round(dev_bleu, 2)},
    )
    with write_artifact(out, manifest) as folder:
        system.save(folder)


def save_retuned(system: PhraseSystem, original: Artifact, dev_bleu: float, out: Path) -> None:
    """The card, the licence and all else stay. The old scores go, as they were those of other weights."""
    changes = {"settings": system.settings.model_dump(), "scores": {"dev_bleu": round(dev_bleu, 2)}}
    with write_artifact(out, original.manifest.model_copy(update=changes)) as folder:
        system.save(folder)
        if (original.path / CARD).exists():
            shutil.copyfile(original.path / CARD, folder / CARD)
