"""Times every feature through every interface that offers it, at three sizes, beside its floor.

    python -m benchmarks.features --data DIR [--only NAME]... [--model DIR]...

It fails if a large input costs over 1.5 times its floor, or if time or memory grows faster than the input.
Everything runs on one core, so that no cost hides on another. It needs Linux and redis-server.
"""

import os
from pathlib import Path

import click

from benchmarks.features.cases import Command, Feature, Start, label
from benchmarks.features.motion import motion_features
from benchmarks.features.report import Row, markdown
from benchmarks.features.rig import Rig
from benchmarks.features.text import text_features
from benchmarks.features.trainers import train_small_models, training_features

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def measure(feature: Feature, rig: Rig) -> list[Row]:
    cases = list(map(feature.case, feature.sizes))
    small = cases[0]
    rows = [Row(feature, label(way)) for way in small.ways]
    for way in small.ways:  # loads and compiles what the feature needs
        if not isinstance(way, Command | Start):
            rig.time(way, feature)
    rig.warm_floor(small.bare)
    for case in cases:
        bare = rig.warm_floor(case.bare)
        for row, way in zip(rows, case.ways, strict=True):
            row.costs.append(rig.time(way, feature))
            start_up = rig.start_up(small.bare) if isinstance(way, Command | Start) else 0
            row.floors.append(bare + start_up + (0 if isinstance(way, Command) else rig.echo(way)))
    return rows


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", required=True, type=FOLDER, help="Holds wmt/, multi30k/ and motion/.")
@click.option("--only", multiple=True, metavar="NAME", help="Time only this feature.")
@click.option("--model", "others", multiple=True, type=FOLDER, help="Also time this model, such as an imported one.")
@click.option(
    "--work",
    default="runs/features",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keeps the small models that the first run trains.",
)
def main(data: Path, only: tuple[str, ...], others: tuple[Path, ...], work: Path) -> None:
    with Rig([work, *(model.parent for model in others)]) as rig:
        features = [*text_features(data, work, others, rig.redis.url), *motion_features(data), *training_features(data)]
        names = [feature.name for feature in features]
        if unknown := set(only) - set(names):
            raise click.UsageError(f"there is no feature '{unknown.pop()}'; the features are: {', '.join(names)}")
        train_small_models(data, work)
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        rows = []
        for feature in (feature for feature in features if feature.name in (only or names)):
            click.echo(f"{feature.name}...", err=True)
            rows += measure(feature, rig)
    click.echo(markdown(rows))
    if faults := [f"{row.feature.name}, {row.interface}, {fault}" for row in rows for fault in row.faults]:
        raise click.ClickException("\n".join(["these miss their targets:", *faults]))


if __name__ == "__main__":
    main()
