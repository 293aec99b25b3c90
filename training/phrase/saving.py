"""A phrase-based system, sealed as an artifact."""

from collections.abc import Sequence
from pathlib import Path

from models.artifact import Manifest, write_artifact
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
