"""The bundled model fine-tuned on a few thousand Multi30k pairs, and what that costs on news.

python -m benchmarks.training.fine_tuning --data DIR
"""

from itertools import islice
from pathlib import Path

import click

from benchmarks.training.runs import EN_FR, Exam, benchmark, print_table, progress_of, train
from models.catalog import Catalog
from training.corpus import read_pairs


@benchmark
@click.option(
    "--pairs", default=3000, help="How many of the training pairs to take; the trainer holds out its own dev."
)
def main(data: Path, work: Path, pairs: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    corpus, everything = work / f"multi30k-{pairs}.tsv", list(read_pairs([data / "multi30k/train"], EN_FR))
    chosen = islice(everything[:: max(1, len(everything) // pairs)], pairs)
    corpus.write_text("".join(f"{source}\t{target}\n" for source, target in chosen), encoding="utf-8")
    base, tuned = Catalog().named("en-fr"), train(work, "fine-tuned", "attention", corpus, "--from=en-fr")
    print(f"{pairs:,} pairs, {progress_of(tuned).cpu_seconds / 60:.1f} CPU minutes.\n")
    rows = []
    for name in ("multi30k/test_2016_flickr", "wmt/newstest2013"):
        exam = Exam.read(data / name)
        before, after = (exam.sacrebleu(exam.translate([model], 1)) for model in (base, tuned))
        rows.append((name, before, after, after - before))
    print_table(["sacreBLEU, beam 1", "Before", "After", "Change"], rows)


if __name__ == "__main__":
    main()
