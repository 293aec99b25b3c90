"""The default attention recipe on Multi30k en-fr, against the published 59.0.

python -m benchmarks.training.recipe --data DIR [--epochs E]
"""

from pathlib import Path

import click

from benchmarks.training.runs import Exam, benchmark, print_table, progress_of, train_on_multi30k
from models.artifact import Artifact


def train_default(data: Path, work: Path, epochs: float | None) -> Artifact:
    return train_on_multi30k(data, work, "default", "attention", f"--epochs={epochs}" if epochs else "--minutes=30")


@benchmark
@click.option("--epochs", type=float, help="A budget that does not depend on the machine, in place of 30 minutes.")
def main(data: Path, work: Path, epochs: float | None) -> None:
    model, exam = train_default(data, work, epochs), Exam.read(data / "multi30k/test_2016_flickr")
    progress, outputs = progress_of(model), {beam: exam.translate([model], beam) for beam in (1, 5)}
    print(
        f"{progress.history[-1].epochs:.1f} epochs in {progress.seconds / 60:.1f} minutes, "
        f"{progress.cpu_seconds / 60:.1f} CPU minutes; val {progress.best.bleu:.1f}. The curve is in {model.path}.\n"
    )
    rows = [(beam, exam.tokenised_bleu(texts), exam.sacrebleu(texts)) for beam, texts in outputs.items()]
    print_table(["Test 2016, beam", "Lower-cased tokenised BLEU", "sacreBLEU"], rows)


if __name__ == "__main__":
    main()
