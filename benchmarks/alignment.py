"""Word alignment on the NAACL 2003 Hansards test, beside eflomal if it is installed.

    python -m benchmarks.alignment --data DIR

Both aligners get the same tokens, cut to the same stems. Settings were chosen on the first 100 gold pairs alone.
"""

import importlib.util
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from models.phrase.sequences import SequenceBuilder
from models.phrase.tokens import Tokeniser
from models.textfiles import read_lines
from training.phrase.alignment.aligner import align, stem
from training.phrase.numbering import Text

Link = tuple[int, int, int]  # sentence, English word, French word
Sentences = list[list[str]]
GOLD_PAIRS, DEVELOPMENT_PAIRS = 447, 100


def read_side(folder: Path, language: str, column: int) -> Sentences:
    """The gold sentences, in their own tokens, then the training sentences."""
    tokeniser = Tokeniser(language)
    gold = [line.split() for line in read_lines(folder / f"hansards-test.{language}")]
    lines = (line.split("\t")[column] for line in read_lines(folder / "hansards-train.tsv.bz2"))
    return gold + [[token.form for token in tokeniser.split(line)] for line in lines]


def read_gold(folder: Path) -> tuple[set[Link], set[Link]]:
    sure, possible = set(), set()
    for sentence, line in enumerate(read_lines(folder / "hansards-test.gold")):
        for link in line.split():
            english, french = link.replace("p", "-").split("-")
            possible.add((sentence, int(english) - 1, int(french) - 1))
            if "-" in link:
                sure.add((sentence, int(english) - 1, int(french) - 1))
    return sure, possible


def error_rate(found: set[Link], gold: tuple[set[Link], set[Link]], sentences: range) -> float:
    found, sure, possible = ({link for link in links if link[0] in sentences} for links in (found, *gold))
    return 100 * (1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure)))


def numbered(sentences: Sentences) -> Text:
    builder = SequenceBuilder({})
    for words in sentences:
        builder.add(words)
    return Text(builder.take(), list(builder.ids))


def with_passeur(english: Sentences, french: Sentences) -> set[Link]:
    source, target = numbered(english), numbered(french)
    links = align(source, target)
    sentences = np.searchsorted(source.sentences.offsets, links.source, side="right") - 1
    i, j = links.source - source.sentences.offsets[sentences], links.target - target.sentences.offsets[sentences]
    return set(map(tuple, np.column_stack([sentences, i, j])[sentences < GOLD_PAIRS].tolist()))


def with_eflomal(english: Sentences, french: Sentences) -> set[Link]:
    import eflomal

    stems = {word: stem(word) for word in {word for words in english + french for word in words}}
    texts = [[" ".join(map(stems.__getitem__, words)) for words in side] for side in (english, french)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("forward", "reverse")]
        eflomal.Aligner().align(*texts, links_filename_fwd=str(paths[0]), links_filename_rev=str(paths[1]))
        return grow_diagonally(*(read_links(path) for path in paths))


def read_links(path: Path) -> set[Link]:
    lines = enumerate(path.read_text().splitlines()[:GOLD_PAIRS])
    return {(n, int(i), int(j)) for n, line in lines for i, j in (link.split("-") for link in line.split())}


def grow_diagonally(forward: set[Link], reverse: set[Link]) -> set[Link]:
    """Koehn's grow-diag: the intersection, and its neighbours in the union that link a word not yet linked."""
    links, size = forward & reverse, -1
    english, french = {(n, i) for n, i, _ in links}, {(n, j) for n, _, j in links}
    while len(links) > size:
        size = len(links)
        for n, i, j in sorted((forward | reverse) - links):
            touches = any((n, i + di, j + dj) in links for di in (-1, 0, 1) for dj in (-1, 0, 1))
            if touches and not ((n, i) in english and (n, j) in french):
                links.add((n, i, j))
                english.add((n, i))
                french.add((n, j))
    return links


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    folder = data / "alignment"
    english, french, gold = read_side(folder, "en", 0), read_side(folder, "fr", 1), read_gold(folder)
    with_passeur(english[:10], french[:10])  # compiles, if that has never been done
    aligners: dict[str, Callable[[Sentences, Sentences], set[Link]]] = {"Passeur": with_passeur}
    if importlib.util.find_spec("eflomal"):
        aligners["eflomal, grow-diag"] = with_eflomal
    print("| Aligner | AER, first 100 | AER, other 347 | AER, all | Seconds | CPU seconds |\n|---|--:|--:|--:|--:|--:|")
    for name, aligner in aligners.items():
        started, cpu_before = time.perf_counter(), sum(os.times()[:4])
        links = aligner(english, french)
        times = [time.perf_counter() - started, sum(os.times()[:4]) - cpu_before]
        parts = range(DEVELOPMENT_PAIRS), range(DEVELOPMENT_PAIRS, GOLD_PAIRS), range(GOLD_PAIRS)
        figures = [*(error_rate(links, gold, part) for part in parts), *times]
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
