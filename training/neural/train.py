"""A whole run: read the corpus, begin or resume, train, and write the artifact."""

from collections.abc import Callable
from contextlib import ExitStack

import torch
from torch import nn

from models.artifact import MANIFEST, check_destination
from models.errors import InvalidInput
from models.neural.forms import build_network
from models.neural.loading import load_network
from models.neural.network import Network
from models.neural.settings import NeuralSettings
from models.neural.vocabulary import PIECES
from models.neural.weights import WEIGHTS
from models.runtime import Runtime
from training.locks import claim
from training.neural.card import Scores
from training.neural.checkpoint import Checkpoint, Identity, checkpoint_path, remove_checkpoint
from training.neural.cluster import Cluster, join_cluster
from training.neural.data import Data, open_data
from training.neural.job import Job
from training.neural.learner import Learner
from training.neural.loop import Loop
from training.neural.pieces import check_vocabularies, make_vocabularies
from training.neural.presets import Plan, choose_plan
from training.neural.progress import Criterion, Progress
from training.neural.publishing import publish, score

Report = Callable[[str], None]


def train(job: Job, report: Report = lambda _: None) -> Scores | None:
    """Write the model to `job.out`. Under `torchrun` only the first process reports, and the others return None."""
    _check(job)
    with join_cluster(job) as cluster, ExitStack() as stack:
        cluster.from_first(lambda: stack.enter_context(claim(job.out)))
        data = stack.enter_context(open_data(job, cluster.is_first))
        return _train_on(job, data, cluster, report if cluster.is_first else lambda _: None)


def _train_on(job: Job, data: Data, cluster: Cluster, report: Report) -> Scores | None:
    report(data.summary)
    for language, text in zip(job.direction, data.train.sample(1000)[0], strict=True):  # swapped columns show at once
        report(f"  {language}: {text[:100]}")
    if (job.out / MANIFEST).exists():
        report(f"The model in {job.out} will be replaced when this run ends.")
    run = cluster.from_first(lambda: _begin_or_resume(job, data, cluster))
    network = _initial_network(job, run.plan).to(cluster.device)
    learner = Learner(network, run.plan.recipe, cluster)
    if run.learner:
        learner.restore(run.learner)
        report(f"Resuming from {checkpoint_path(job.out)} at step {run.progress.step:,}.")
    weights = sum(parameter.numel() for parameter in network.parameters())
    setup = f"{weights / 1e6:.1f}M weights, {run.plan.shape.vocabulary:,} pieces; {cluster}; seed {job.seed}."
    if run.plan.recipe.dev_pairs < len(data.dev):
        setup += f" Dev scores are on {run.plan.recipe.dev_pairs:,} of its pairs."
    report(setup)
    Loop(job, data, run, learner, report).train()
    if not cluster.is_first:
        return None
    if job.base and run.progress.best.step == 0:
        report(f"Fine-tuning gained nothing on the dev set, so the weights of '{job.base.name}' are kept as they were.")
    network.load_state_dict(run.best)
    scores = score(job, data, run, cluster.device)
    publish(job, data, run, network.eval(), scores, setup)
    remove_checkpoint(checkpoint_path(job.out))
    return scores


def _check(job: Job) -> None:
    """Refuse now what would otherwise fail after the corpus is read, or after training."""
    check_destination(job.out)
    if job.base and (job.preset or job.vocabulary_from):
        raise InvalidInput("--from keeps its model's shape and vocabulary, so takes no --preset or --vocabulary-from")
    if lender := job.base or job.vocabulary_from:
        kind = lender.manifest.kind
        if kind not in ("lstm", "attention"):
            raise InvalidInput(f"the kind of '{lender.name}' is {kind}, not lstm or attention")
        if job.base and kind != job.kind:
            raise InvalidInput(f"'{lender.name}' is an {kind} model: fine-tune it with `passeur train {kind}`")
        if job.base and job.form == "bahdanau" and lender.settings(NeuralSettings).network.form != job.form:
            raise InvalidInput(f"--from keeps the form of '{lender.name}', which is not {job.form}")
        if lender.path.resolve() == job.out.resolve():
            raise InvalidInput(f"--out would replace '{lender.name}', which this run builds on: choose another folder")
        lender.verify()
        check_vocabularies(job, lender)
    choose_plan(job, pairs=1, on_gpu=False)
    job.out.resolve().parent.mkdir(parents=True, exist_ok=True)


def _begin_or_resume(job: Job, data: Data, cluster: Cluster) -> Checkpoint:
    identity: Identity = {
        "corpus": data.train.digest,
        "distilled pairs": data.train.size - data.train.first_distilled,
        "dev set": data.dev_digest,
        "languages": [str(direction) for direction in job.directions],
        "form": job.form,
        "preset": job.preset,
        "settings": {name: str(value) for name, value in job.overrides.items()},
        "base model": job.base.manifest.checksums[WEIGHTS] if job.base else None,
        "vocabulary": job.vocabulary_from.manifest.checksums[PIECES] if job.vocabulary_from else None,
        "seed": job.seed,
    }
    if (path := checkpoint_path(job.out)).exists() and not job.restart:
        return Checkpoint.read(path, identity)
    plan = choose_plan(job, len(data.train), cluster.device.type == "cuda")
    vocabularies = make_vocabularies(job, plan.shape, data.train)
    progress = Progress(judged_by=_criterion(job, len(data.dev)))
    return Checkpoint(identity, Plan(shape=vocabularies.fit(plan.shape), recipe=plan.recipe), vocabularies, progress)


def _criterion(job: Job, dev_pairs: int) -> Criterion:
    """Scores on a few pairs are mostly chance, BLEU above all, and would often throw good training away."""
    if dev_pairs < 10:
        return "step"
    return "loss" if job.base and dev_pairs < 50 else "bleu"


def _initial_network(job: Job, plan: Plan) -> Network:
    if job.base:
        return load_network(job.base, Runtime("cpu", "float32"), plan.recipe.dropout)
    torch.manual_seed(job.seed)
    network = build_network(plan.shape, plan.recipe.dropout)
    if bound := plan.recipe.initial_range:
        for parameter in network.parameters():
            nn.init.uniform_(parameter, -bound, bound)
    return network
