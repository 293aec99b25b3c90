"""Whole runs: budgets, resuming, fine-tuning, several processes and the command line."""

import json
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from models.artifact import Artifact
from models.catalog import BUNDLED, Catalog
from models.errors import InvalidInput
from models.loading import load_translator
from models.neural.preview import PREVIEW
from models.runtime import Runtime
from models.translator import Direction, SearchOptions
from passeur.cli import main
from tests.service.support import eventually, free_port
from tests.training.neural.toy import EN_FR, WORDS, toy_arguments, toy_job, toy_pairs, write_pairs
from training.locks import claim
from training.neural import loop
from training.neural.checkpoint import checkpoint_path
from training.neural.job import Limits
from training.neural.learner import Learner
from training.neural.progress import Progress
from training.neural.train import train


def progress_of(out):
    return json.loads((out / "training.json").read_text())


def weights_of(out):
    return Artifact.open(out).manifest.checksums["weights.safetensors"]


def translate(out, text, direction=EN_FR):
    translator = load_translator([Artifact.open(out)], Runtime("cpu", "float32"))
    return translator.translate([text], SearchOptions(direction))[0][0].text


def interrupt(job):
    """Leave a checkpoint from just before the first evaluation."""

    def report(line):
        if line.startswith("step"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(replace(job, checkpoint_seconds=0), report)


def test_the_artifact_tells_how_it_was_made(trained):
    artifact = trained("residual")
    assert artifact.manifest.languages == [("en", "fr"), ("fr", "en")]
    assert artifact.manifest.scores["BLEU dev fr-en"] > 90
    assert translate(artifact.path, "mer rouge chat", Direction("fr", "en")) == "sea red cat"
    assert "Training: 600 pairs, dropped none" in (artifact.path / "README.md").read_text()
    assert (artifact.path / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert [evaluation["step"] for evaluation in progress_of(artifact.path)["history"]][-1] == 250
    assert not checkpoint_path(artifact.path).exists()


def test_a_killed_run_resumes_to_the_very_same_weights(tmp_path):
    job = toy_job(tmp_path / "killed", steps=60, settings={"dropout": 0.1, "augment": True})
    command = [sys.executable, "-m", "passeur", *toy_arguments(job), "--checkpoint-seconds=0"]
    with subprocess.Popen(command) as process:
        try:
            eventually(checkpoint_path(job.out).exists, 120)
        finally:
            process.kill()
    assert not job.out.exists()
    lines = []
    train(job, lines.append)
    assert any(line.startswith("Resuming") for line in lines)
    train(replace(job, out=tmp_path / "unbroken"))
    assert weights_of(job.out) == weights_of(tmp_path / "unbroken")
    assert {path.name for path in tmp_path.iterdir()} == {"killed", "unbroken", "train.tsv", "dev.tsv"}


def test_another_runs_checkpoint_is_neither_used_nor_lost(tmp_path):
    job = toy_job(tmp_path / "m", steps=6)
    interrupt(job)
    kept = checkpoint_path(job.out).read_bytes()
    other = replace(job, seed=2, corpus=[write_pairs(tmp_path / "other.tsv", toy_pairs(50, 5))])
    with pytest.raises(InvalidInput, match=r"differs in its corpus and seed.*--restart"):
        train(other)
    assert checkpoint_path(job.out).read_bytes() == kept
    checkpoint_path(job.out).write_bytes(kept[:-100])
    with pytest.raises(InvalidInput, match="not a readable checkpoint"):
        train(job)
    train(replace(other, restart=True))
    assert progress_of(job.out)["step"] == 6


def test_two_runs_cannot_write_one_model(tmp_path):
    job = toy_job(tmp_path / "m", steps=1)
    with claim(job.out), pytest.raises(InvalidInput, match="another run is writing"):
        train(job)
    assert not job.out.exists()


@pytest.mark.parametrize("role", ["base", "vocabulary_from"])
def test_a_run_never_replaces_the_model_that_it_builds_on(trained, tmp_path, role):
    lender = trained("residual")
    with pytest.raises(InvalidInput, match="would replace 'residual'"):
        train(replace(toy_job(tmp_path / "m", **{role: lender}), out=lender.path))


def test_training_stops_when_it_gains_nothing(tmp_path):
    job = toy_job(tmp_path / "m", steps=100, settings={"rate": 1e-30, "evaluations": 50, "patience": 2}, dev=())
    lines = []
    train(job, lines.append)
    assert progress_of(job.out)["step"] == 6
    assert "Dev: 30 pairs held out" in lines[0]
    assert lines[-1].startswith("Stopped early")


def test_a_handful_of_pairs_is_learnt_by_heart(tmp_path):
    job = toy_job(tmp_path / "m", steps=60, settings={"evaluations": 20, "patience": 2}, dev=())
    train(replace(job, corpus=[write_pairs(tmp_path / "few.tsv", WORDS.items())]))
    assert sum(translate(job.out, word) == WORDS[word] for word in WORDS) == 5  # one is held out


def test_training_ends_at_the_first_limit_reached():
    limits = Limits(minutes=2, epochs=4)
    assert [limits.share_used(*used) for used in ((60, 1, 9), (6, 3, 9), (150, 0, 9))] == [0.5, 0.75, 1]


@pytest.mark.parametrize(("seconds_gone", "seconds_left"), [(20, 40), (500, 20)])
def test_the_minutes_cover_the_preparation_but_leave_a_third_for_training(
    tmp_path, monkeypatch, seconds_gone, seconds_left
):
    clock = SimpleNamespace(now=seconds_gone, process_time=time.process_time)
    clock.monotonic, update = lambda: clock.now, Learner.update

    def take_a_second(*arguments):
        clock.now += 1
        return update(*arguments)

    monkeypatch.setattr(loop, "time", clock)
    monkeypatch.setattr(Learner, "update", take_a_second)
    train(toy_job(tmp_path / "m", limits=Limits(minutes=1), began=0))
    assert seconds_left - 4 <= progress_of(tmp_path / "m")["step"] <= seconds_left


def test_a_time_budget_too_short_for_anything_still_gives_a_model(tmp_path):
    job = toy_job(tmp_path / "m", limits=Limits(minutes=1e-9))
    train(job)
    assert progress_of(job.out)["step"] == 1


def test_divergence_is_an_error_and_no_model(tmp_path):
    job = toy_job(tmp_path / "m", settings={"rate": 1e30, "optimiser": "sgd"})
    with pytest.raises(InvalidInput, match="diverged"):
        train(job)
    assert not job.out.exists()


def test_fine_tuning_learns_the_new_term_and_shows_what_it_cost(trained, tmp_path):
    base, general = trained("residual"), write_pairs(tmp_path / "general.tsv", toy_pairs(40, 3))
    jargon = WORDS | {"bread": "soleil"}
    job = toy_job(tmp_path / "m", steps=60, settings={"rate": 0.01}, words=jargon, base=base, test=[general])
    scores = train(job)
    assert translate(base.path, "red bread cat") == "rouge pain chat"
    assert translate(job.out, "red bread cat") == "rouge soleil chat"
    assert scores.after["dev en-fr"] > scores.before["dev en-fr"] + 15
    assert scores.after["test en-fr"] < scores.before["test en-fr"] - 15
    assert scores.table() in (job.out / "README.md").read_text()


def test_fine_tuning_never_ends_worse_than_it_began(trained, tmp_path):
    scores = train(toy_job(tmp_path / "m", steps=4, settings={"rate": 1}, base=trained("residual")))
    assert progress_of(tmp_path / "m")["history"][-1]["dev_bleu"]["en-fr"] < 50
    assert scores.after == scores.before
    assert translate(tmp_path / "m", "red bread cat") == "rouge pain chat"


def test_a_few_dev_pairs_judge_fine_tuning_by_their_loss(trained, tmp_path):
    unknown = [write_pairs(tmp_path / "new.tsv", [("fox", "renard")] * 400)]  # too short to have any BLEU
    job = toy_job(tmp_path / "m", steps=10, settings={"rate": 0.01}, base=trained("residual"), dev=())
    train(replace(job, corpus=unknown))
    progress = Progress.model_validate(progress_of(job.out))
    assert (progress.judged_by, progress.best.step) == ("loss", 10)
    lucky = progress.history[0].model_copy(update={"dev_bleu": {"en-fr": 50}})
    assert progress.model_copy(update={"history": [lucky, progress.best]}).best.step == 10


def test_light_fine_tuning_keeps_the_bundled_models_preview(tmp_path):
    base, dev = Catalog().named("en-fr"), [write_pairs(tmp_path / "two.tsv", toy_pairs(2, 1))]
    train(toy_job(tmp_path / "m", steps=1, settings={"optimiser": "sgd", "rate": 1e-4}, base=base, dev=dev))
    assert Artifact.open(tmp_path / "m").manifest.checksums[PREVIEW] == base.manifest.checksums[PREVIEW]
    assert "maison" in translate(tmp_path / "m", "The house is red.")


def test_two_processes_train_one_model(tmp_path):
    job = toy_job(tmp_path / "m", steps=120)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*torchrun, f"--master-port={free_port()}", "-m", "--", "passeur", *toy_arguments(job)]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("dev en-fr") == run.stderr.count("2 x CPU") == 1
    assert progress_of(job.out)["pairs"] > 1.7 * 120 * 40  # a batch has about 40
    assert translate(job.out, "red bread cat") == "rouge pain chat"


@pytest.mark.parametrize("form", ["residual", "sutskever", "bahdanau"])
@pytest.mark.parametrize(
    ("device", "arithmetic"),
    [("cpu", "bfloat16"), ("cpu", "float16"), pytest.param("cuda", "auto", marks=pytest.mark.gpu)],
)
def test_mixed_precision_learns(tmp_path, form, device, arithmetic):
    train(toy_job(tmp_path / "m", form, steps=30, device=device, arithmetic=arithmetic))
    assert progress_of(tmp_path / "m")["history"][-1]["dev_loss"] < 2.5  # it starts near 6


def test_the_lstm_command_sets_its_own_options(tmp_path):
    job = toy_job(tmp_path / "m", "sutskever", steps=2)
    with job.corpus[0].open("a") as corpus:
        corpus.write(f"{'cat ' * 300}\t{'chat ' * 300}\ncat\t{'chat ' * 20}\n\tchat\n")
    result = CliRunner().invoke(main, [*toy_arguments(job), "--cell=gru", "--no-reverse-source", "--preset=paper"])
    assert "dropped 3 (over 1,000 characters: 1, lengths too unlike: 1, a side is empty: 1)" in result.stderr
    shape = Artifact.open(job.out).manifest.settings["network"]
    assert (shape["cell"], shape["reverse_source"], shape["layers"]) == ("gru", False, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--preset=paper", "its presets are: tiny, small, medium, base"),
        ("--set=depth=3", "no setting 'depth'"),
        ("--set=dropout=2", "dropout"),
        ("--set=width=33", "multiple of heads"),
        ("--set=vocabulary=100000000000", "cannot learn"),
        ("--set=width", "NAME=VALUE"),
        ("--from=nothing", "no model 'nothing'"),
        ("--from=en-fr", "keeps the shape of 'en-fr'"),
        ("--from=en-fr --form=bahdanau", "keeps the form of 'en-fr'"),
        ("--vocabulary-from=en-fr --target=de --columns=en,de", "is not for en-de"),
        ("--dev=missing.tsv", "there is no file missing.tsv"),
        ("--minutes=nan", "--minutes"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(tmp_path, options, message):
    result = CliRunner().invoke(main, [*toy_arguments(toy_job(tmp_path / "m")), *options.split()])
    assert isinstance(result.exception, SystemExit)
    assert message in result.stderr
    assert not (tmp_path / "m").exists()


def test_a_base_model_is_found_by_name_among_the_installed_ones(tmp_path):
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/ours").symlink_to(BUNDLED / "en-fr")
    arguments = [*toy_arguments(toy_job(tmp_path / "m")), "--from=ours", "--form=bahdanau"]
    result = CliRunner().invoke(main, arguments, env={"PASSEUR_MODELS": str(tmp_path / "installed")})
    assert "keeps the form of 'ours'" in result.stderr
