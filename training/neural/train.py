"""A whole run: read the corpus, begin or resume, train, and write the artifact."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

import torch
from torch import nn

from models.artifact import Manifest, check_destination, write_artifact
from models.errors import InvalidInput
from models.neural.forms import build_network
from models.neural.loading import assemble, load_network
from models.neural.network import Network
from models.neural.saving import save_network
from models.neural.settings import NeuralSettings
from models.neural.vocabulary import PIECES
from models.neural.weights import WEIGHTS, Weights
from models.runtime import Runtime
from training.neural.card import Scores, write_card
from training.neural.checkpoint import Checkpoint, Identity, checkpoint_path, remove_checkpoint
from training.neural.cluster import Cluster, join_cluster
from training.neural.data import Data, read_data
from training.neural.evaluation import Examiner
from training.neural.job import Job
from training.neural.learner import Learner
from training.neural.loop import Loop
from training.neural.pieces import make_vocabularies
from training.neural.presets import Plan, choose_plan

_PREVIEW_EXAMPLES = 2000
_FORMS = {
    "residual": "A recurrent attention model",
    "bahdanau": "An attention model in Bahdanau, Cho and Bengio's form",
    "sutskever": "A sequence-to-sequence model in Sutskever, Vinyals and Le's form",
}


def train(job: Job, report: Callable[[str], None] = lambda _: None) -> Scores | None:
    """Write the model to `job.out`. Under `torchrun` only the first process reports, and the others return None."""
    _check(job)
    with join_cluster(job) as cluster:
        report = report if cluster.is_first else lambda _: None
        data, path = read_data(job, cluster.is_first), checkpoint_path(job.out)
        with closing(data.train):
            report(data.summary)
            run = cluster.from_first(lambda: _begin_or_resume(job, data, path, cluster))
            network = _initial_network(job, run.plan).to(cluster.device)
            learner = Learner(network, run.plan.recipe, cluster)
            if run.learner:
                learner.restore(run.learner)
                report(f"Resuming from {path} at step {run.progress.step:,}.")
            weights = sum(parameter.numel() for parameter in network.parameters())
            machine = f"{weights / 1e6:.1f}M weights, {run.plan.shape.vocabulary:,} pieces; {cluster}; seed {job.seed}."
            report(machine)
            Loop(job, data, run, learner, path, report).train()
            if not cluster.is_first:
                return None
            if job.base and run.progress.best.step == 0:
                report(
                    f"Fine-tuning did not raise dev BLEU, so the weights of '{job.base.name}' are kept as they were."
                )
            network.load_state_dict(run.best)
            scores = _score(job, data, run, cluster)
            _publish(job, data, run, network, scores, machine)
            remove_checkpoint(path)
            return scores


def _check(job: Job) -> None:
    """Refuse now what would otherwise fail after the corpus is read, or after training."""
    check_destination(job.out)
    if job.base and (job.preset or job.vocabulary_from):
        raise InvalidInput("--from keeps its model's shape and vocabulary, so takes no --preset or --vocabulary-from")
    for lender in filter(None, (job.base, job.vocabulary_from)):
        if lender.manifest.kind not in ("lstm", "attention"):
            raise InvalidInput(f"'{lender.name}' is a {lender.manifest.kind} model, not an lstm or attention one")
        lender.verify()
    if job.base and job.base.manifest.kind != job.kind:
        kind = job.base.manifest.kind
        raise InvalidInput(f"'{job.base.name}' is an {kind} model: fine-tune it with `passeur train {kind}`")
    if job.base and job.base.path.resolve() == job.out.resolve():
        raise InvalidInput(f"--out would replace '{job.base.name}', the model being fine-tuned: choose another folder")
    choose_plan(job, pairs=1, on_gpu=False)
    job.out.resolve().parent.mkdir(parents=True, exist_ok=True)


def _begin_or_resume(job: Job, data: Data, path: Path, cluster: Cluster) -> Checkpoint:
    identity: Identity = {
        "corpus": data.train.digest,
        "dev set": data.dev_digest,
        "languages": [str(direction) for direction in job.directions],
        "form": job.form,
        "preset": job.preset,
        "settings": {name: str(value) for name, value in job.overrides.items()},
        "base model": job.base.manifest.checksums[WEIGHTS] if job.base else None,
        "vocabulary": job.vocabulary_from.manifest.checksums[PIECES] if job.vocabulary_from else None,
        "seed": job.seed,
    }
    if path.exists() and not job.restart:
        return Checkpoint.read(path, identity)
    plan = choose_plan(job, len(data.train), cluster.device.type == "cuda")
    vocabularies = make_vocabularies(job, plan.shape, data.train)
    return Checkpoint(identity, Plan(shape=vocabularies.fit(plan.shape), recipe=plan.recipe), vocabularies)


def _initial_network(job: Job, plan: Plan) -> Network:
    if job.base:
        return load_network(job.base, Runtime("cpu", "float32"), plan.recipe.dropout)
    torch.manual_seed(job.seed)
    network = build_network(plan.shape, plan.recipe.dropout)
    if bound := plan.recipe.initial_range:
        for parameter in network.parameters():
            nn.init.uniform_(parameter, -bound, bound)
    return network


def _score(job: Job, data: Data, run: Checkpoint, cluster: Cluster) -> Scores:
    runtime = Runtime.fastest_on(str(cluster.device))

    def named(dev: Mapping[str, float], served: Callable[[], Network]) -> dict[str, float]:
        test = Examiner(served(), run.vocabularies, job.directions, cluster.device).bleu(data.test) if data.test else {}
        return {f"{name} {pair}": bleu for name, each in (("dev", dev), ("test", test)) for pair, bleu in each.items()}

    base = job.base
    before = named(run.progress.history[0].dev_bleu, lambda: load_network(base, runtime)) if base else {}
    return Scores(
        before, named(run.progress.best.dev_bleu, lambda: assemble(run.plan.shape, Weights.of(run.best), runtime))
    )


def _publish(job: Job, data: Data, run: Checkpoint, network: Network, scores: Scores, machine: str) -> None:
    base, pairs = job.base, " and ".join(map(str, job.directions))
    manifest = Manifest(
        kind=job.kind,
        languages=job.directions,
        description=f"{f'{base.name}, fine-tuned' if base else _FORMS[job.form]} for {pairs}.",
        licence=base.manifest.licence if base else None,
        settings=NeuralSettings(network=run.plan.shape).model_dump(mode="json"),
        training_data=[*(base.manifest.training_data if base else ()), *(path.name for path in job.corpus)],
        scores={f"BLEU {name}": round(bleu, 2) for name, bleu in scores.after.items()},
    )
    examples = [
        (direction, *(pair if direction == job.direction else pair[::-1]))
        for number, pair in enumerate(data.train.sample(_PREVIEW_EXAMPLES))
        for direction in [job.directions[number % len(job.directions)]]
    ]
    with write_artifact(job.out, manifest) as folder:
        save_network(folder, network, *run.vocabularies, examples)
        write_card(folder, job.out.resolve().name, manifest, run.plan, run.progress, scores, [data.summary, machine])
