from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.artifact import check_destination
from models.textfiles import read_lines
from models.translator import Direction
from passeur.corpus_options import CorpusCommand, corpus_options
from passeur.field_options import field_options
from passeur.phrase_options import report, tuning_options
from training.phrase.options import PhraseOptions

if TYPE_CHECKING:
    from training.phrase.tuning import TuningBudget


@click.command(cls=CorpusCommand)
@corpus_options
@click.option(
    "--monolingual",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="More text in the target language, a sentence a line, for the language model.",
)
@field_options(PhraseOptions)
@tuning_options
def command(
    corpus: tuple[Path, ...],
    source: str,
    target: str,
    dev: tuple[Path, ...],
    columns: tuple[str, ...] | None,
    out: Path,
    monolingual: tuple[Path, ...],
    options: PhraseOptions,
    budget: "TuningBudget",
) -> None:
    """Train a phrase-based model: align words, extract phrases, estimate a language model, tune the weights.

    Without --dev, up to 2,000 pairs of the corpus are held out to tune on.
    """
    from training.corpus import describe_dropped, read_pairs
    from training.phrase.held_out import FEWEST_DEV_PAIRS, choose_dev, without_dev, without_references
    from training.phrase.saving import save
    from training.phrase.trainer import train
    from training.phrase.tuning import tune

    check_destination(out)
    direction = Direction(source, target)
    dropped: Counter[str] = Counter()
    pairs: Iterable[tuple[str, str]] = read_pairs(corpus, direction, dropped, columns=columns)
    if dev:
        dev_pairs = list(read_pairs(dev, direction, columns=columns))
    else:
        pairs = list(pairs)
        dev_pairs = choose_dev(pairs)
    more_text = without_references(chain.from_iterable(map(read_lines, monolingual)), dev_pairs)
    system = train(without_dev(pairs, dev_pairs, dropped), more_text, direction, options, report)
    report(f"From the corpus, {describe_dropped(dropped)}")
    if len(dev_pairs) >= FEWEST_DEV_PAIRS:
        system, dev_bleu = tune(system, direction, dev_pairs, budget, report)
    else:
        dev_bleu = None
        report(f"The weights are not tuned: that takes a --dev of at least {FEWEST_DEV_PAIRS} pairs")
    save(system, direction, [path.name for path in (*corpus, *monolingual)], dev_bleu, out)
    click.echo(f"{out} translates {direction}" + ("" if dev_bleu is None else f", with dev BLEU {dev_bleu:.2f}"))
