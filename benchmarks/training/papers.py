"""The two papers' comparisons, repeated in small on Multi30k en-fr, with one budget for every run.

python -m benchmarks.training.papers --data DIR [--preset tiny --epochs 6]
"""

from collections.abc import Mapping
from pathlib import Path

import click
from matplotlib.figure import Figure

from benchmarks.training.runs import Exam, benchmark, print_table, progress_of, train_on_multi30k
from models.artifact import Artifact

BEAMS = (1, 2, 12)
LENGTHS = {
    "1-9": range(10),
    "10-12": range(10, 13),
    "13-15": range(13, 16),
    "16-19": range(16, 20),
    "20+": range(20, 99),
}
FORWARD, REVERSED, ATTENTION = "Forward LSTM", "Reversed LSTM", "Attention (Bahdanau)"
PUBLISHED = {  # WMT14 en-fr, tokenised; Sutskever et al. at beam 12 unless three beams are given
    FORWARD: "26.17",
    REVERSED: "30.59",
    "2 reversed LSTMs": "33.27",
    "5 reversed LSTMs": "33.00 / 34.50 / 34.81",
    ATTENTION: "26.75, against 17.82 without attention",
}


def train_systems(data: Path, work: Path, preset: str, epochs: float) -> dict[str, list[Artifact]]:
    def train(label: str, kind: str, *options: str) -> Artifact:
        budget = f"--preset={preset}", f"--epochs={epochs}", "--set=augment=false", "--set=evaluations=4"
        return train_on_multi30k(data, work, label, kind, *budget, *options)

    first = train("reversed-1", "lstm")
    shared = f"--vocabulary-from={first.path}"
    forward = train("forward", "lstm", shared, "--no-reverse-source")
    attention = train("bahdanau", "attention", shared, "--form=bahdanau")
    members = [first, *(train(f"reversed-{seed}", "lstm", shared, f"--seed={seed}") for seed in range(2, 6))]
    return dict(zip(PUBLISHED, ([forward], [first], members[:2], members, [attention]), strict=True))


def draw(path: Path, singles: Mapping[str, Artifact], by_length: Mapping[str, list[float]]) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    curves, lengths = figure.subplots(1, 2)
    for name, model in singles.items():
        history = progress_of(model).history
        curves.plot([point.epochs for point in history], [point.bleu for point in history], "o-", label=name)
        lengths.plot(list(LENGTHS), by_length[name], "o-")
    curves.set(xlabel="epoch", ylabel="sacreBLEU on val, beam 1")
    lengths.set(xlabel="words in the source", ylabel="BLEU on test 2016, beam 12")
    curves.legend()
    for axes in (curves, lengths):
        axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=90)


@benchmark
@click.option("--preset", default="tiny")
@click.option("--epochs", default=6.0, help="For each of the seven runs.")
def main(data: Path, work: Path, preset: str, epochs: float) -> None:
    systems, exam = train_systems(data, work, preset, epochs), Exam.read(data / "multi30k/test_2016_flickr")
    outputs = {name: [exam.translate(models, beam) for beam in BEAMS] for name, models in systems.items()}
    minutes = {name: sum(progress_of(model).cpu_seconds for model in models) / 60 for name, models in systems.items()}
    rows = [(name, minutes[name], *map(exam.tokenised_bleu, outputs[name]), PUBLISHED[name]) for name in systems]
    print_table(["Lower-cased tokenised BLEU", "CPU minutes", *(f"Beam {beam}" for beam in BEAMS), "Published"], rows)

    alone = [exam.tokenised_bleu(exam.translate([member], 1)) for member in systems["5 reversed LSTMs"]]
    print(f"The five members alone, at beam 1: {', '.join(f'{bleu:.1f}' for bleu in alone)}.\n")

    groups = [[n for n, text in enumerate(exam.sources) if len(text.split()) in span] for span in LENGTHS.values()]
    singles = {name: systems[name][0] for name in (FORWARD, REVERSED, ATTENTION)}
    by_length = {name: [exam.tokenised_bleu(outputs[name][-1], group) for group in groups] for name in singles}
    headers = [f"{span} ({len(group)})" for span, group in zip(LENGTHS, groups, strict=True)]
    print_table(["Source words (sentences)", *headers], [(name, *scores) for name, scores in by_length.items()])
    draw(work / "training-papers.png", singles, by_length)


if __name__ == "__main__":
    main()
