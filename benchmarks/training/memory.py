"""The trainer's peak memory on a corpus, and on one ten times as large.

python -m benchmarks.training.memory --data DIR [--times 1 --times 10]

Each run reads its corpus, learns the pieces, takes a few steps and writes the model. It needs free disk for twice the
corpus, uncompressed.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
from tabulate import tabulate

from models.textfiles import open_bytes

OPTIONS = ("--source=en", "--target=fr", "--columns=en,fr", "--preset=small", "--steps=5", "--set=evaluations=1")


def write_copies(files: Sequence[Path], times: int, out: Path) -> int:
    """Each copy has its number before both sides, so that all pairs are distinct. Gives their count."""
    marks, lines = [b"%d " % copy if copy else b"" for copy in range(times)], 0
    with out.open("wb") as corpus:
        for path in files:
            with open_bytes(path) as file:
                for line in file:
                    corpus.writelines(mark + line.replace(b"\t", b"\t" + mark) for mark in marks)
                    lines += 1
    return lines * times


def measure(files: Sequence[Path], times: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.tsv"
        pairs = write_copies(files, times, corpus)
        command = [sys.executable, "-m", "passeur", "train", "attention", str(corpus), f"--out={folder}/m", *OPTIONS]
        with subprocess.Popen(command, stdout=sys.stderr) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise click.ClickException("training failed")
        return [pairs, corpus.stat().st_size / 1e6, usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime]


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path), help="Holds corpus/*.tsv*, en-fr.")
@click.option("--times", multiple=True, type=click.IntRange(min=1), default=(1, 10))
def main(data: Path, times: Sequence[int]) -> None:
    files = sorted(data.glob("corpus/*.tsv*"))
    rows = [measure(files, count) for count in times]
    print(tabulate(rows, ["Pairs", "Text, MB", "Peak RSS, MB", "CPU seconds"], "pipe", floatfmt=",.0f", intfmt=","))


if __name__ == "__main__":
    main()
