"""`passeur rescore`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from models.errors import InvalidInput
from models.nbest import NBestEntry, format_entry, parse_entry, read_nbest
from models.textfiles import read_lines
from models.translator import Direction
from passeur.translation_options import READABLE_FILE, Setup, setup_options, weights_option

_BATCH_CANDIDATES = 2000


@click.command()
@click.argument("source_file", type=READABLE_FILE)
@click.argument("nbest_file", type=READABLE_FILE)
@click.option("--source", required=True, help="Language of SOURCE_FILE.")
@click.option("--target", required=True, help="Language of the candidates.")
@click.option("--model", "names", multiple=True, metavar="NAME|DIR", help="Each model adds a feature of its name.")
@weights_option
@click.option("--best", is_flag=True, help="Write only the best text, one line for each source line.")
@click.option(
    "--detokenize", is_flag=True, help="Undo Moses' tokenising and BPE's @@ for the models. The output keeps them."
)
@setup_options
def command(
    source_file: Path,
    nbest_file: Path,
    source: str,
    target: str,
    names: tuple[str, ...],
    weights: dict[str, float] | None,
    best: bool,
    detokenize: bool,
    setup: Setup,
) -> None:
    """Rerank a Moses or Marian n-best list, and write it to standard output.

    Each candidate gains the models' scores as features, and its old total as the feature 'score'.
    """
    import asyncio
    from contextlib import aclosing

    from tqdm import tqdm

    from service.batching import in_batches, in_order
    from service.text.chain import Chain
    from service.text.ranking import Candidate, Segment, rescore

    legs = setup.catalog.legs_for(Direction(source, target), setup.find(names))
    sources = list(read_lines(source_file))
    lists, features = _read_lists(nbest_file, len(sources))
    plain_source, plain_target = (_detokenizer(language) if detokenize else str for language in (source, target))
    _warn_of_doubts(lists, detokenize)

    async def rerank(chain: Chain, batch: list[int]) -> list[list[NBestEntry]]:
        entries = [list(map(parse_entry, lists[index])) for index in batch]
        segments = [
            Segment(
                plain_source(sources[index]),
                [Candidate(plain_target(each.text), each.score, each.features) for each in found],
            )
            for index, found in zip(batch, entries, strict=True)
        ]
        return [
            [replace(found[place], score=score, features=values) for place, score, values in ranking]
            for found, ranking in zip(entries, await rescore(chain, segments, weights, features), strict=True)
        ]

    async def run(advance: Callable[[int], object]) -> None:
        async with setup.open_pipeline() as pipeline:
            chain = Chain(pipeline.engine, legs)
            batches = in_batches(range(len(lists)), lambda index: len(lists[index]), _BATCH_CANDIDATES)
            async with aclosing(in_order(batches, lambda batch: rerank(chain, batch))) as results:
                async for _, reranked in results:
                    for entries in reranked:
                        lines = [entries[0].text if entries else ""] if best else map(format_entry, entries)
                        click.echo("".join(line + "\n" for line in lines).encode(), nl=False)
                        advance(len(entries))

    with tqdm(total=sum(map(len, lists)), unit=" candidates", disable=None, delay=1, smoothing=0) as bar:
        asyncio.run(run(bar.update))


def _read_lists(path: Path, source_lines: int) -> tuple[list[list[str]], set[str]]:
    """Each source line's candidates, as text, which takes a fifth of the memory; and the names of all features."""
    lists: list[list[str]] = [[] for _ in range(source_lines)]
    features: set[str] = set()
    for entry in read_nbest(path):
        if entry.segment >= source_lines:
            raise InvalidInput(
                f"{path} has segment {entry.segment}, counted from 0, but the source has only {source_lines} lines"
            )
        lists[entry.segment].append(format_entry(entry))
        features.update(entry.features)
    if not any(lists):
        raise InvalidInput(f"{path} has no candidates")
    return lists, features


def _warn_of_doubts(lists: list[list[str]], detokenize: bool) -> None:
    if missing := [index for index, candidates in enumerate(lists) if not candidates]:
        click.echo(f"{len(missing)} source lines have no candidates; the first is line {missing[0] + 1}", err=True)
    texts = [parse_entry(candidates[0]).text for candidates in lists if candidates]
    if not detokenize and sum(text.endswith(" .") or "@@ " in text for text in texts) > len(texts) / 2:
        click.echo("the candidates seem tokenised, and models score plain text better: try --detokenize", err=True)


def _detokenizer(language: str) -> Callable[[str], str]:
    from sacremoses import MosesDetokenizer

    moses = MosesDetokenizer(language)
    return lambda text: str(moses.detokenize(text.replace("@@ ", "").split()))
