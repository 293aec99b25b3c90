"""The end of a run: its last scores, and its artifact."""

import shutil
from collections.abc import Callable, Mapping

import torch

from models.artifact import Manifest, write_artifact
from models.neural.loading import assemble, load_network
from models.neural.network import Network
from models.neural.preview import PREVIEW
from models.neural.saving import save_network
from models.neural.settings import NeuralSettings
from models.neural.weights import Weights
from models.runtime import Runtime
from models.translator import Direction
from training.neural.card import Scores, write_card
from training.neural.checkpoint import Checkpoint
from training.neural.data import Data
from training.neural.evaluation import Examiner
from training.neural.job import Job

_PREVIEW_EXAMPLES = 2000
_LIGHT_TUNING_STEPS = 1000
_FORMS = {
    "residual": "A recurrent attention model",
    "bahdanau": "An attention model in Bahdanau, Cho and Bengio's form",
    "sutskever": "A sequence-to-sequence model in Sutskever, Vinyals and Le's form",
}


def score(job: Job, data: Data, run: Checkpoint, device: torch.device) -> Scores:
    """The dev scores are the run's own. The test set is translated at the precision that will be served."""
    base, runtime = job.base, Runtime.fastest_on(str(device))

    def named(dev: Mapping[str, float], served: Callable[[], Network]) -> dict[str, float]:
        test = Examiner(served(), run.vocabularies, job.directions, device).bleu(data.test) if data.test else {}
        return {f"{name} {pair}": bleu for name, each in (("dev", dev), ("test", test)) for pair, bleu in each.items()}

    before = named(run.progress.history[0].dev_bleu, lambda: load_network(base, runtime)) if base else {}
    after = named(run.progress.best.dev_bleu, lambda: assemble(run.plan.shape, Weights.of(run.best), runtime))
    return Scores(before, after)


def publish(job: Job, data: Data, run: Checkpoint, network: Network, scores: Scores, setup: str) -> None:
    base, pairs = job.base, " and ".join(map(str, job.directions))
    settings = base.settings(NeuralSettings) if base else NeuralSettings(network=run.plan.shape)
    corpora = [*(path.name for path in job.corpus), *(f"{path.name} (distilled)" for path in job.distilled)]
    manifest = Manifest(
        kind=job.kind,
        languages=job.directions,
        description=f"{f'{base.name}, fine-tuned' if base else _FORMS[job.form]} for {pairs}.",
        licence=base.manifest.licence if base else None,
        settings=settings.model_dump(mode="json"),
        training_data=[*(base.manifest.training_data if base else ()), *corpora],
        scores={f"BLEU {name}": round(bleu, 2) for name, bleu in scores.after.items()},
    )
    with write_artifact(job.out, manifest) as folder:
        # A lightly tuned network still suits its base's preview, which was fitted on more than the user's domain.
        if base and PREVIEW in base.manifest.checksums and run.progress.best.step <= _LIGHT_TUNING_STEPS:
            save_network(folder, network, *run.vocabularies, examples=[])
            shutil.copyfile(base.path / PREVIEW, folder / PREVIEW)
        else:
            save_network(folder, network, *run.vocabularies, _preview_examples(job, data))
        write_card(folder, job.out.resolve().name, manifest, run.plan, run.progress, scores, [data.summary, setup])


def _preview_examples(job: Job, data: Data) -> list[tuple[Direction, str, str]]:
    """The directions take turns."""
    return [
        (job.directions[1], target, source) if number % len(job.directions) else (job.direction, source, target)
        for number, (source, target) in enumerate(data.train.sample(_PREVIEW_EXAMPLES))
    ]
