"""CPU time to 45 sacreBLEU on Multi30k's val: the default recipe beside Joey NMT's recurrent model.

    python -m benchmarks.training.peer --data DIR --joey JOEY_VENV/bin/python [--epochs E]

Joey NMT 2.3.0 needs an environment of its own: pip install joeynmt importlib_metadata "sentencepiece==0.2.0".
Both times count start-up and greedy evaluations. Joey is given our pieces, so only ours counts learning them.
"""

import json
import re
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

import click
import psutil
from matplotlib.figure import Figure
from sentencepiece import SentencePieceProcessor

from benchmarks.training.recipe import train_default
from benchmarks.training.runs import Exam, benchmark, print_table, progress_of
from models.neural.vocabulary import PIECES

GOAL = 45
Curve = list[tuple[float, float]]  # CPU minutes and BLEU


def joey_configuration(folder: Path, pieces: Path, rate: float) -> dict[str, object]:
    """The network and batches of Joey's own recurrent IWSLT recipe, with a rate that falls by a tenth an epoch."""
    side = {"level": "bpe", "lowercase": False, "voc_file": str(folder / "pieces.txt"), "max_length": 100}
    side |= {"tokenizer_type": "sentencepiece", "tokenizer_cfg": {"model_file": str(pieces)}}
    layer = {"type": "recurrent", "rnn_type": "lstm", "embeddings": {"embedding_dim": 256}, "hidden_size": 256}
    return {
        "name": "multi30k",
        "joeynmt_version": "2.3.0",
        "model_dir": str(folder / "model"),
        "use_cuda": False,
        "data": {
            "train": str(folder / "train"),
            "dev": str(folder / "val"),
            "dataset_type": "plain",
            "src": {"lang": "en", **side},
            "trg": {"lang": "fr", **side},
        },
        "testing": {"beam_size": 1, "batch_size": 128, "eval_metrics": ["bleu"], "max_output_length": 60},
        "training": {
            "optimizer": "adam",
            "learning_rate": rate,
            "scheduling": "exponential",  # its plateau schedule does not run on this PyTorch
            "decrease_factor": 0.9,
            "clip_grad_norm": 1.0,
            "batch_size": 64,
            "epochs": 100,
            "validation_freq": 300,  # one and a half times an epoch
            "early_stopping_metric": "bleu",
            "print_valid_sents": [],
            "keep_best_ckpts": 1,
            "overwrite": True,
        },
        "model": {
            "encoder": {**layer, "bidirectional": True},
            "decoder": {**layer, "dropout": 0.2, "hidden_dropout": 0.2, "init_hidden": "last", "attention": "luong"},
        },
    }


def run_joey(python: Path, data: Path, folder: Path, pieces: Path, rate: float, most_minutes: float) -> Curve:
    """Until it reaches the goal, or has used `most_minutes` of CPU."""

    def is_over(curve: Curve) -> bool:
        return bool(curve) and (curve[-1][1] >= GOAL or curve[-1][0] >= most_minutes)

    record, log = folder / "curve.json", folder / "model/validations.txt"
    if record.exists() and is_over(kept := [(minutes, bleu) for minutes, bleu in json.loads(record.read_text())]):
        return kept
    folder.mkdir(parents=True, exist_ok=True)
    log.unlink(missing_ok=True)
    for name in ("train", "val"):
        exam = Exam.read(data / "multi30k" / name)
        for language, lines in (("en", exam.sources), ("fr", exam.references)):
            (folder / f"{name}.{language}").write_text("\n".join(lines) + "\n", encoding="utf-8")
    model = SentencePieceProcessor(model_file=str(pieces))
    (folder / "pieces.txt").write_text("\n".join(map(model.id_to_piece, range(3, len(model)))), encoding="utf-8")
    (folder / "joey.yaml").write_text(json.dumps(joey_configuration(folder, pieces, rate)))  # JSON is YAML

    curve: Curve = []
    command = [str(python), "-m", "joeynmt", "train", str(folder / "joey.yaml"), "--skip-test"]
    with (folder / "output.txt").open("w") as output, psutil.Popen(command, stderr=output, stdout=output) as joey:
        try:
            while not is_over(curve):
                if joey.poll() is not None:
                    raise subprocess.SubprocessError(f"Joey NMT ended early: see {output.name}")
                time.sleep(0.2)
                scores = re.findall(r"bleu: ([\d.]+)\t", log.read_text()) if log.exists() else []
                for bleu in scores[len(curve) :]:
                    curve.append((sum(joey.cpu_times()[:2]) / 60, float(bleu)))
                    record.write_text(json.dumps(curve))
        finally:
            if joey.poll() is None:
                joey.kill()
    return curve


def draw(path: Path, curves: Mapping[str, Curve]) -> None:
    figure = Figure(figsize=(5.5, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), "o-", label=name)
    axes.axhline(GOAL, color="grey", linestyle=":")
    axes.set(xlabel="CPU minutes", ylabel="sacreBLEU on val, beam 1", xlim=(0, None))
    axes.legend()
    figure.savefig(path, dpi=90)


@benchmark
@click.option("--joey", required=True, type=click.Path(exists=True, path_type=Path), help="Joey NMT's Python.")
@click.option("--joey-rate", default=0.002, help="Adam's learning rate for Joey NMT.")
@click.option("--joey-minutes", default=60.0, help="Stop Joey NMT at its first evaluation past this much CPU time.")
@click.option("--epochs", type=float, help="Our budget, in place of 30 minutes.")
def main(data: Path, work: Path, joey: Path, joey_rate: float, joey_minutes: float, epochs: float | None) -> None:
    ours = train_default(data, work, epochs)
    curves = {
        "Passeur": [(point.cpu_seconds / 60, point.bleu) for point in progress_of(ours).history],
        "Joey NMT": run_joey(joey, data, work / f"joey-{joey_rate}", ours.path / PIECES, joey_rate, joey_minutes),
    }
    rows = [(name, *next((point for point in curve if point[1] >= GOAL), curve[-1])) for name, curve in curves.items()]
    print_table([f"First evaluation at {GOAL} or more, else the last", "CPU minutes", "sacreBLEU"], rows)
    draw(work / "training-peer.png", curves)


if __name__ == "__main__":
    main()
