"""`passeur bleu`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from models.errors import InvalidInput
from models.textfiles import read_lines
from passeur.translation_options import READABLE_FILE

if TYPE_CHECKING:
    from service.bleu import BleuReport, Tokenizer


@click.command()
@click.argument("hypotheses", type=READABLE_FILE)
@click.argument("references", type=READABLE_FILE, nargs=-1, required=True)
@click.option("--tokenize", type=click.Choice(["13a", "intl", "zh", "char", "none"]), default="13a")
@click.option("--lowercase", is_flag=True, help="Ignore case.")
@click.option("--chrf", is_flag=True, help="Also compute chrF.")
@click.option("--sentence-scores", is_flag=True, help="Also score each line on its own.")
@click.option("--baseline", type=READABLE_FILE, help="Another system's translations: test whether the two differ.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON, as /v1/bleu does.")
def command(
    hypotheses: Path,
    references: tuple[Path, ...],
    tokenize: "Tokenizer",
    lowercase: bool,
    chrf: bool,
    sentence_scores: bool,
    baseline: Path | None,
    as_json: bool,
) -> None:
    """Score HYPOTHESES (a file, or - for standard input) against REFERENCES, line by line, with sacreBLEU."""
    from tqdm import tqdm

    from service import bleu

    texts = list(read_lines(hypotheses))
    if not texts:
        raise InvalidInput(f"{hypotheses} has no lines")
    columns = [_read_as_many(path, hypotheses, len(texts)) for path in references]
    others = _read_as_many(baseline, hypotheses, len(texts)) if baseline else [None] * len(texts)
    segments = list(map(bleu.Segment, texts, zip(*columns, strict=True), others))
    options = bleu.BleuOptions(tokenize, lowercase, chrf, sentence_scores)
    measured = []
    with tqdm(total=len(segments), unit=" lines", disable=None, delay=1, leave=False) as progress:
        for some in bleu.slices(segments):
            measured += bleu.measure(some, options)
            progress.update(len(some))
    report = bleu.report(measured, options)
    click.echo(report.model_dump_json(exclude_none=True) if as_json else "\n".join(_describe(report)))


def _read_as_many(path: Path, hypotheses: Path, count: int) -> list[str]:
    lines = list(read_lines(path))
    if len(lines) != count:
        raise InvalidInput(f"{hypotheses} has {count:,} lines, but {path} has {len(lines):,}; empty lines count")
    return lines


def _describe(report: "BleuReport") -> Iterator[str]:
    precisions = "/".join(f"{precision:.1f}" for precision in report.precisions)
    yield (
        f"BLEU = {report.score:.2f} {precisions} (BP = {report.brevity_penalty:.3f} "
        f"hyp_len = {report.hypothesis_length} ref_len = {report.reference_length}) {report.signature}"
    )
    if report.chrf:
        yield f"chrF = {report.chrf.score:.2f} {report.chrf.signature}"
    if test := report.comparison:
        yield (
            f"baseline BLEU = {test.baseline_score:.2f}, difference = {test.difference:+.2f}, "
            f"p = {test.p_value:.4f} (paired bootstrap, {test.resamples} resamples)"
        )
    for number, score in enumerate(report.sentence_scores or (), 1):
        yield f"{number}\t{score:.2f}"
