"""Memory over 100,000 requests, with default settings and two workers.

    python -m benchmarks.soak --data DIR

Of every 100 requests, about half are new phrases, which fill the cache, and most of the others are repeats. The rest
are whole sentences, n-best lists, rescoring, BLEU, errors and clients that hang up. The first tenth is the warm-up.
"""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import click
from tabulate import tabulate
from tqdm import tqdm

from benchmarks.served import ENGLISH_TO_FRENCH, Client, megabytes, served
from models.textfiles import read_lines
from tests.service.support import Server

CLIENTS = 32
STAGES = 10


def ask(server: Server, numbers: range, sentences: list[str], words: list[str]) -> None:
    with closing(Client(server)) as client:
        for number in numbers:
            draw = random.Random(number)
            start, sentence = draw.randrange(len(words)), draw.choice(sentences)
            phrase = " ".join(words[start : start + draw.randint(2, 6)])
            match number % 100:
                case 0:
                    client.translate(phrase, n_best=3)
                case 1:
                    segments = [{"text": phrase, "candidates": [{"text": phrase}, {"text": "Bonjour"}]}]
                    client.ask("/v1/rescore", {"segments": segments, **ENGLISH_TO_FRENCH})
                case 2:
                    client.ask("/v1/bleu", {"segments": [{"hypothesis": phrase, "references": [sentence]}]})
                case 3:
                    client.ask("/v1/translate", {"text": phrase, "model": phrase, **ENGLISH_TO_FRENCH}, status=404)
                case 4:
                    client.start("/v1/translate", {"text": phrase, **ENGLISH_TO_FRENCH})
                    client.close()
                case 5 | 6 | 7:
                    client.translate(sentence)
                case kind:
                    client.translate(phrase if kind % 2 else sentences[number % 500])


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--requests", default=100_000)
def main(data: Path, requests: int) -> None:
    sentences = [line for year in (2013, 2014) for line in read_lines(data / f"wmt/newstest{year}.en")]
    words, size, rows = " ".join(sentences).split(), requests // STAGES, []
    with served("--workers=2") as server, ThreadPoolExecutor(CLIENTS) as threads:
        for end in tqdm(range(size, requests + 1, size), disable=None):
            shares = [range(end - size + client, end, CLIENTS) for client in range(CLIENTS)]
            list(threads.map(lambda numbers: ask(server, numbers, sentences, words), shares))
            front, workers = megabytes(server)
            rows.append([end, front, workers, front + workers])
    growth = [[*row, f"{row[3] / rows[0][3] - 1:+.1%}"] for row in rows]
    print(tabulate(growth, ["Requests", "Front MB", "Workers MB", "All MB", "Growth"], "github", floatfmt=".0f"))


if __name__ == "__main__":
    main()
