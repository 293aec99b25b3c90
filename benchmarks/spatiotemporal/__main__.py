"""python -m benchmarks.spatiotemporal --data DIR [PART...]"""

from pathlib import Path

import click

from benchmarks.spatiotemporal import accuracy, repair, speed
from benchmarks.spatiotemporal.tasks import Setup, read_tasks

PARTS = {
    "accuracy": accuracy.defaults,
    "speed": speed.on_real_sets,
    "paper-size": speed.at_paper_size,
    "missing": repair.missing_values,
    "shifts": repair.shifted_sequences,
    "methods": accuracy.methods,
}


@click.command(context_settings={"show_default": True})
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--data", type=click.Path(path_type=Path, exists=True), required=True, help="Holds motion/SET/*.csv.gz.")
@click.option("--plots", type=click.Path(path_type=Path, exists=True), default="docs/images")
@click.option("--threads", default=1, help="For both Passeur and scikit-learn.")
def main(parts: tuple[str, ...], data: Path, plots: Path, threads: int) -> None:
    """Print the tables of docs/spatiotemporal.md and draw its plots; by default, all of them."""
    setup = Setup(read_tasks(data / "motion"), plots, threads)
    for part in parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        PARTS[part](setup)


main()
