from pathlib import Path

import click

from models.artifact import check_destination
from models.translator import Direction
from training.corpus.languages import code_of


@click.command()
@click.argument("ini", metavar="MOSES_INI", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model's folder, and so its name."
)
@click.option("--source", metavar="LANGUAGE", help="The language that it translates from. By default, its words tell.")
@click.option("--target", metavar="LANGUAGE", help="The language that it translates into, likewise.")
@click.option("--distortion-limit", type=click.IntRange(min=0), help="In place of the one in MOSES_INI.")
@click.option(
    "--plain-text", is_flag=True, help="Tokenise, case and detokenise as Moses' scripts do, inside the model."
)
def command(
    ini: Path, out: Path, source: str | None, target: str | None, distortion_limit: int | None, plain_text: bool
) -> None:
    """Import a phrase-based Moses system: its phrase table, reordering table, ARPA file and weights.

    Like Moses, the model reads and writes text that is tokenised and cased as its corpus was, unless --plain-text.
    """
    from training.phrase.moses.importing import guess_language, import_moses
    from training.phrase.saving import save

    check_destination(out)
    system = import_moses(ini / "moses.ini" if ini.is_dir() else ini, distortion_limit, plain_text)
    direction = Direction(
        code_of(source) if source else guess_language(system.table.sources, system.source_words, "--source"),
        code_of(target) if target else guess_language(system.table.targets, system.target_words, "--target"),
    )
    save(system, direction, ["imported from Moses"], None, out)
    click.echo(f"{out} translates {direction}, with {len(system.table.scores):,} phrase pairs")
