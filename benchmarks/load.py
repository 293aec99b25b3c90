"""The server under load: what a core serves, and how long small requests wait beside large ones.

    python -m benchmarks.load --data DIR

English to French, on newstest2013 and newstest2014, with the cache off. The clients share the server's cores.
"""

import itertools
import json
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import click
import psutil
from tabulate import tabulate

from benchmarks.served import ENGLISH_TO_FRENCH, Client, megabytes, served
from models.textfiles import read_lines
from service.settings import QueueSettings
from service.workers.sizing import usable_workers
from tests.service.support import Server, eventually

CLIENTS = 64
BOOK_SENTENCES = 30_000
SHORT = "The meeting has been moved to Thursday afternoon."


def many_clients(server: Server, sentences: list[str]) -> tuple[float, float, float]:
    """Requests a second, their median milliseconds, and the front process's CPU milliseconds for each."""
    front = psutil.Process(server.process.pid)
    remaining = iter(sentences)

    def ask(_: int) -> list[float]:
        with closing(Client(server)) as client:
            return [client.translate(sentence) for sentence in remaining]

    start, cpu = time.perf_counter(), sum(front.cpu_times()[:2])
    with ThreadPoolExecutor(CLIENTS) as threads:
        seconds = list(itertools.chain.from_iterable(threads.map(ask, range(CLIENTS))))
    rate = len(seconds) / (time.perf_counter() - start)
    return rate, statistics.median(seconds) * 1e3, (sum(front.cpu_times()[:2]) - cpu) / len(seconds) * 1e3


def sizing_row(server: Server, sentences: list[str]) -> list[object]:
    workers = len(server.workers())
    sentences = sentences[: 1000 * workers]
    seconds = Client(server).translate(sentences)
    rate, latency, front_cpu = many_clients(server, sentences)
    document = [round(count / seconds) for count in (len(sentences), sum(map(len, sentences)))]
    return [workers, *document, round(rate), round(latency), f"{front_cpu:.2f}", *map(round, megabytes(server))]


def probe(name: str, ask: Callable[[], float], meanwhile: Future[Any]) -> list[object]:
    pauses, milliseconds = random.Random(0), []
    while not meanwhile.done():
        milliseconds.append(ask() * 1e3)
        time.sleep(pauses.uniform(0, 0.05))  # or it would fall into step with the batches
    return [name, len(milliseconds), round(statistics.median(milliseconds)), round(max(milliseconds))]


def beside_a_document(server: Server, sentences: list[str]) -> list[object]:
    client = Client(server)
    with ThreadPoolExecutor() as threads:
        document = threads.submit(Client(server).translate, " ".join(sentences[:5000]))
        row = probe("One sentence, beside a 5,000-sentence document", partial(client.translate, SHORT), document)
        document.result()
    return row


def with_a_full_queue(server: Server, sentences: list[str]) -> list[list[object]]:
    """From before the books arrive, so that reading and splitting them counts, until all are being translated."""
    lines = list(itertools.islice(itertools.cycle(sentences), BOOK_SENTENCES))
    count = QueueSettings().queue_bytes // len(json.dumps(lines))
    books = [{"text": [f"{line} {book}" for line in lines], **ENGLISH_TO_FRENCH} for book in range(count + 1)]

    def fill() -> None:
        with ExitStack() as connections:
            for book in books[:-1]:
                connections.enter_context(closing(Client(server))).start("/v1/translate", book)
            eventually(lambda: server.metric("passeur_requests_in_progress") >= count)
            time.sleep(1)
            Client(server).ask("/v1/translate", books[-1], status=429)  # the queue is indeed full
            depth = -1.0
            while (latest := server.metric("passeur_queue_depth")) > depth or latest < 1000:
                depth = latest
                time.sleep(4)

    with ThreadPoolExecutor() as threads:
        filling = threads.submit(fill)
        health = threads.submit(
            probe, "/health, with the queue full of books", partial(Client(server).ask, "/health"), filling
        )
        short = probe("One sentence, likewise", partial(Client(server).translate, SHORT), filling)
        filling.result()
    return [health.result(), short]


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    sentences = [line for year in (2014, 2013) for line in read_lines(data / f"wmt/newstest{year}.en")]
    random.Random(0).shuffle(sentences)
    sizing, waiting, cores = [], [], usable_workers()
    for workers in sorted({1, cores}):
        with served(f"--workers={workers}", "--no-cache") as server:
            Client(server).translate(sentences[-100:])
            sizing.append(sizing_row(server, sentences))
            if workers == cores:
                waiting = [beside_a_document(server, sentences), *with_a_full_queue(server, sentences)]
    headers = ["Workers", "Document, sentences/s", "characters/s", f"{CLIENTS} clients, requests/s", "median ms"]
    print(tabulate(sizing, [*headers, "Front CPU, ms a request", "Front MB", "Workers MB"], "github"), end="\n\n")
    print(tabulate(waiting, ["Request", "Samples", "Median ms", "Slowest ms"], "github"))


if __name__ == "__main__":
    main()
