"""Times every feature through every interface that offers it, at three sizes, beside its floor.

    python -m benchmarks.features --data DIR [--only NAME]... [--model DIR]...

It fails if a large input costs over 1.5 times its floor, or if time or memory grows faster than the input.
Time is processor time, summed over client, server and worker. It needs Linux and redis-server.
"""

from pathlib import Path

import click

from benchmarks.features.cases import Command, Feature, Start, label
from benchmarks.features.motion import motion_features
from benchmarks.features.report import Row, markdown
from benchmarks.features.rig import Rig
from benchmarks.features.text import WITH_SMALL_MODELS, text_features
from benchmarks.features.trainers import train_small_models, training_features

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def measure(feature: Feature, rig: Rig, tries: int) -> list[Row]:
    """Other work on the machine only ever adds time, so a large input that misses is timed again, with its floor."""
    cases = list(map(feature.case, feature.sizes))
    small = cases[0]
    rows = [Row(feature, label(way)) for way in small.ways]
    for way in small.ways:  # loads and compiles what the feature needs
        if not isinstance(way, Command | Start):
            rig.time(way, feature)
    rig.warm_floor(small.bare, feature)
    wanted = rows
    for size, case in [*enumerate(cases), *[(len(cases) - 1, cases[-1])] * (tries - 1)]:
        if wanted:
            bare = rig.warm_floor(case.bare, feature)
            for row, way in zip(rows, case.ways, strict=True):
                if row in wanted:
                    cost = rig.time(way, feature)
                    start_up = rig.start_up(small.bare, feature) if isinstance(way, Command | Start) else 0
                    echo = 0 if isinstance(way, Command) else rig.echo(way, cost.answer_bytes)
                    row.record(size, cost, bare + start_up + echo)
        if case is cases[-1]:
            wanted = [row for row in rows if row.faults]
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
@click.option("--tries", default=2, type=click.IntRange(min=1), help="How often to time a row that misses.")
def main(data: Path, only: tuple[str, ...], others: tuple[Path, ...], work: Path, tries: int) -> None:
    with Rig([work, *(model.parent for model in others)]) as rig:
        features = [*text_features(data, work, others, rig.redis.url), *motion_features(data), *training_features(data)]
        names = [feature.name for feature in features]
        if unknown := set(only) - set(names):
            raise click.UsageError(f"there is no feature '{unknown.pop()}'; the features are: {', '.join(names)}")
        work.mkdir(parents=True, exist_ok=True)
        if set(only or names) & set(WITH_SMALL_MODELS):
            train_small_models(data, work)
        rows = []
        for feature in (feature for feature in features if feature.name in (only or names)):
            for row in measure(feature, rig, tries):
                click.echo("  ".join(row.cells()), err=True)
                rows.append(row)
    click.echo(markdown(rows))
    if faults := [f"{row.feature.name}, {row.interface}, {fault}" for row in rows for fault in row.faults]:
        raise click.ClickException("\n".join(["these miss their targets:", *faults]))


if __name__ == "__main__":
    main()
