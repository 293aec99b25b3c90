from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import click

from models.artifact import check_destination
from models.textfiles import read_lines
from models.translator import Direction
from passeur.corpus_options import CorpusCommand, corpus_options
from passeur.phrase_options import report, tuning_budget, tuning_options


@click.command(cls=CorpusCommand)
@corpus_options
@click.option(
    "--monolingual",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="More text in the target language, a sentence a line, for the language model.",
)
@click.option("--max-phrase-length", type=click.IntRange(1, 10), default=6, help="In words, on either side.")
@click.option(
    "--max-singleton-length",
    type=click.IntRange(min=1),
    default=2,
    help="Longer source phrases keep only the translations that were seen twice.",
)
@click.option("--table-limit", type=click.IntRange(min=1), default=20, help="Translations kept for each phrase.")
@click.option("--distortion-limit", type=click.IntRange(0, 60), default=6, help="The longest jump, in words.")
@click.option("--lm-order", type=click.IntRange(1, 9), default=5)
@click.option(
    "--lm-prune-from-order",
    type=click.IntRange(min=2),
    default=4,
    help="From this order on, n-grams that were seen once are left out.",
)
@tuning_options
def command(
    corpus: tuple[Path, ...],
    source: str,
    target: str,
    dev: tuple[Path, ...],
    columns: tuple[str, ...] | None,
    out: Path,
    monolingual: tuple[Path, ...],
    tuning_rounds: int,
    threads: int | None,
    minutes: float | None,
    **settings: int,
) -> None:
    """Train a phrase-based model: align words, extract phrases, estimate a language model, tune the weights.

    Without --dev, up to 2,000 pairs of the corpus are held out to tune on.
    """
    from training.corpus import describe_dropped, read_pairs
    from training.phrase.held_out import FEWEST_DEV_PAIRS, choose_dev, without_dev
    from training.phrase.saving import save
    from training.phrase.trainer import TrainingSettings, train
    from training.phrase.tuning import tune

    check_destination(out)
    budget, direction = tuning_budget(tuning_rounds, threads, minutes), Direction(source, target)
    dropped: Counter[str] = Counter()
    pairs: Iterable[tuple[str, str]] = read_pairs(corpus, direction, dropped, columns=columns)
    if dev:
        dev_pairs = list(read_pairs(dev, direction, columns=columns))
    else:
        pairs = list(pairs)
        dev_pairs = choose_dev(pairs)
    more_text = chain.from_iterable(map(read_lines, monolingual))
    system = train(without_dev(pairs, dev_pairs, dropped), more_text, direction, TrainingSettings(**settings), report)
    report(f"From the corpus, {describe_dropped(dropped)}")
    if len(dev_pairs) >= FEWEST_DEV_PAIRS:
        system, dev_bleu = tune(system, direction, dev_pairs, budget, report)
    else:
        dev_bleu = None
        report(f"The weights are not tuned: that takes a --dev of at least {FEWEST_DEV_PAIRS} pairs")
    save(system, direction, [path.name for path in (*corpus, *monolingual)], dev_bleu, out)
    click.echo(f"{out} translates {direction}" + ("" if dev_bleu is None else f", with dev BLEU {dev_bleu:.2f}"))
