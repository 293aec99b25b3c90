import json
from pathlib import Path

import click

from models.errors import InvalidInput
from models.nbest import read_nbest
from models.textfiles import read_lines
from passeur.translation_options import READABLE_FILE


@click.command()
@click.argument("nbest_file", type=READABLE_FILE)
@click.argument("references", nargs=-1, required=True, type=READABLE_FILE)
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="For the weights, as JSON.")
@click.option("--feature", "wanted", multiple=True, metavar="NAME", help="Weigh only these.  [default: all]")
@click.option("--target", default="", metavar="LANGUAGE", help="Needed for one without spaces, such as zh.")
def command(nbest_file: Path, references: tuple[Path, ...], out: Path, wanted: tuple[str, ...], target: str) -> None:
    """Tune weights for `--weights` on a dev set's n-best list, and report its baseline, tuned and oracle BLEU.

    NBEST_FILE is what `passeur rescore` wrote, with the models' scores among its features. Each of REFERENCES has a
    line for each sentence.
    """
    from training.tuning.rescoring import bleu_with, pool_of, tune_weights

    if out.exists() and any(path.exists() and out.samefile(path) for path in (nbest_file, *references)):
        raise InvalidInput(f"--out would overwrite the input {out}")
    truths = [list(read_lines(path)) for path in references]
    if len(set(map(len, truths))) > 1:
        raise InvalidInput(f"the references have different numbers of lines: {[len(lines) for lines in truths]}")
    pool, names = pool_of(read_nbest(nbest_file), list(zip(*truths, strict=True)), target)
    weights = tune_weights(pool, names, wanted)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    click.echo(f"BLEU over {len(truths[0]):,} sentences and {len(pool.features):,} candidates")
    click.echo(f"baseline  {pool.first_bleu():6.2f}")
    click.echo(f"tuned     {bleu_with(pool, names, weights):6.2f}")
    click.echo(f"oracle    {pool.oracle_bleu():6.2f}")
