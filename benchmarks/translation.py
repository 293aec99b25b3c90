"""The default path against CTranslate2 int8, side by side on the same cores, tokenising included, cache off.

    python -m benchmarks.translation --data DIR [--sentences N] [quality|bulk|latency|clients|start]...

`clients` needs wrk. Nothing else should be running.
"""

import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import click
import sacrebleu
from tabulate import tabulate

from benchmarks import peers
from benchmarks.served import ENGLISH_TO_FRENCH, Client, megabytes, served
from models.catalog import Catalog
from models.loading import load_translator
from models.neural.vocabulary import PIECES, Vocabulary
from models.runtime import Runtime
from models.textfiles import read_lines
from models.translator import Direction, SearchOptions
from service.pooled_engine import open_engine
from service.settings import PoolSettings
from service.workers.sizing import usable_workers
from tests.service.support import Server

Row = dict[str, object]
BEAMS = (1, 4)
CLIENTS = 64
# The float32 checkpoint that the bundled model was converted from, by source language and beam (see its card).
FLOAT_BLEU = {("en", 1): 35.9, ("en", 4): 36.4, ("fr", 1): 32.4, ("fr", 4): 32.9}
WRK_SCRIPT = """
bodies, sent = {}, 0
for line in io.lines(os.getenv("BODIES")) do bodies[#bodies + 1] = line end
function request()
  sent = sent + 1
  return wrk.format("POST", nil, {["Content-Type"] = "application/json"}, bodies[sent % #bodies + 1])
end
"""


def spread(lines: list[str], count: int) -> list[str]:
    return lines[:: max(1, len(lines) // count)][:count]


class Bench:
    def __init__(self, data: Path, sentences: int, server: Server, scratch: Path) -> None:
        self.test_set = {language: list(read_lines(data / f"wmt/newstest2014.{language}")) for language in ("en", "fr")}
        self.sentences, self.server, self.scratch = spread(self.test_set["en"], sentences), server, scratch
        self.warm_up = list(read_lines(data / "wmt/newstest2013.en"))[:200]
        self.artifact = Catalog().named("en-fr")
        self.vocabulary = Vocabulary.read(self.artifact.path / PIECES)

    def translate(self, texts: list[str], **fields: object) -> list[str]:
        response = self.server.http.post(
            "/v1/translate", json={"text": texts, **ENGLISH_TO_FRENCH, **fields}, timeout=None
        )
        return [translation["text"] for translation in response.raise_for_status().json()["translations"]]

    def timed_bulk(self, beam: int) -> tuple[float, list[int]]:
        """Seconds for all the sentences in one request, and each translation's length in pieces."""
        start = time.perf_counter()
        outputs = self.translate(self.sentences, beam_size=beam)
        return time.perf_counter() - start, [len(self.vocabulary.encode(text)) for text in outputs]

    @cached_property
    def peer_folders(self) -> dict[str, Path]:
        for name, shape in (("same-size", peers.SAME_SIZE), ("base", peers.BASE)):
            (self.scratch / name).mkdir()
            peers.build(shape, self.scratch / name)
        return {name: self.scratch / name for name in ("same-size", "base")}

    def peer(self, name: str, replicas: int) -> Callable[..., float]:
        import ctranslate2

        translator = ctranslate2.Translator(str(self.peer_folders[name]), inter_threads=replicas, intra_threads=1)
        return partial(peers.seconds_to_translate, translator, self.vocabulary)

    def quality(self) -> Iterator[Row]:
        for (source, beam), float_bleu in FLOAT_BLEU.items():
            [target] = set(self.test_set) - {source}
            outputs = self.translate(self.test_set[source], source=source, target=target, beam_size=beam)
            bleu = sacrebleu.corpus_bleu(outputs, [self.test_set[target]]).score
            yield {"Direction": f"{source}-{target}", "Beam": beam, "sacreBLEU": round(bleu, 2), "Float": float_bleu}

    async def timed_engine(self, beam: int) -> tuple[float, list[int]]:
        """The same as `timed_bulk`, on the bare workers: like the peer, with no HTTP and no text pipeline."""
        options = SearchOptions(Direction("en", "fr"), beam)
        async with open_engine(PoolSettings(device="cpu", batch_tokens=2048), preload=[self.artifact]) as engine:
            while not engine.ready:
                await asyncio.sleep(0.1)
            await engine.translate([self.artifact], self.warm_up, options)
            start = time.perf_counter()
            found = await engine.translate([self.artifact], self.sentences, options)
            return time.perf_counter() - start, [len(self.vocabulary.encode(best.text)) for [best] in found]

    def bulk(self) -> Iterator[Row]:
        cores = usable_workers()
        for beam in BEAMS:
            (engine, lengths), (server, _) = asyncio.run(self.timed_engine(beam)), self.timed_bulk(beam)

            def row(name: str, seconds: float, beam: int = beam, lengths: list[int] = lengths) -> Row:
                rates = {"Sentences/s": round(len(lengths) / seconds), "Pieces/s": round(sum(lengths) / seconds)}
                return {"Beam": beam, "System": name, **rates}

            yield row("Passeur's engine", engine)
            yield row("Passeur's server", server)
            for name, use_vmap in (("same-size", False), ("base", False), ("same-size", True)):
                peer = partial(self.peer(name, cores), beam_size=beam, use_vmap=use_vmap)
                trial = slice(128 * cores // beam)  # a few steps on a few sentences choose the batch size
                sizes = [size // beam for size in (128, 128, 64, 32)]  # the first only warms up
                times = {size: peer(self.sentences[trial], [8] * len(lengths[trial]), size) for size in sizes}
                theirs = peer(self.sentences, lengths, min(times, key=times.__getitem__))
                lead = {"Engine's lead": f"{theirs / engine:.2f}x", "Server's lead": f"{theirs / server:.2f}x"}
                yield row(f"CTranslate2 {name}" + " with a map" * use_vmap, theirs) | lead

    def latency(self) -> Iterator[Row]:
        sentences, peer, client = spread(self.sentences, 50), self.peer("same-size", 1), Client(self.server)
        translator = load_translator([self.artifact], Runtime())

        def engine(text: str, beam: int) -> float:
            start = time.perf_counter()
            translator.translate([text], SearchOptions(Direction("en", "fr"), beam))
            return time.perf_counter() - start

        def milliseconds(seconds: Callable[[], float]) -> float:
            return 1e3 * statistics.median(seconds() for _ in range(3))

        for beam in BEAMS:
            rows = [  # in turn for each sentence, so that a change in the machine's speed falls on all three
                (
                    milliseconds(partial(engine, text, beam)),
                    milliseconds(partial(client.translate, text, beam_size=beam)),
                    milliseconds(partial(peer, [text], [len(self.vocabulary.encode(output))], 1, beam_size=beam)),
                )
                for text, output in zip(sentences, self.translate(sentences, beam_size=beam), strict=True)
            ]
            ours, over_http, peers_times = zip(*rows, strict=True)
            theirs = statistics.median(peers_times)
            yield {
                "Beam": beam,
                "Engine, median ms": round(statistics.median(ours), 1),
                "HTTP adds": round(statistics.median(map(float.__sub__, over_http, ours)), 2),
                "same-size": f"{theirs:.1f} ({theirs / statistics.median(ours):.2f}x)",
            }

    def clients(self) -> Iterator[Row]:
        seconds, _ = self.timed_bulk(1)
        script, bodies = self.scratch / "requests.lua", self.scratch / "bodies"
        script.write_text(WRK_SCRIPT)
        bodies.write_text("".join(json.dumps({"text": text, **ENGLISH_TO_FRENCH}) + "\n" for text in self.sentences))
        command = [
            "wrk",
            "-t1",
            f"-c{CLIENTS}",
            "-d15s",
            "--timeout=10s",
            f"-s{script}",
            f"{self.server.url}/v1/translate",
        ]
        report = subprocess.check_output(command, env={**os.environ, "BODIES": str(bodies)}, text=True)
        if "Non-2xx" in report or "Socket errors" in report:
            raise click.ClickException(report)
        rate, bulk = float(re.findall(r"Requests/sec:\s*(\S+)", report)[0]), len(self.sentences) / seconds
        yield {
            f"{CLIENTS} clients, requests/s": round(rate),
            "Bulk, sentences/s": round(bulk),
            "Share": f"{rate / bulk:.0%}",
        }

    def start(self) -> Iterator[Row]:
        self.server.stop()  # or the two servers would share their libraries' pages
        began = time.perf_counter()
        with served("--workers=2") as server:
            server.translate("Hello!").raise_for_status()
            seconds = time.perf_counter() - began
            Client(server).translate(self.sentences)
            pss = round(sum(megabytes(server)))
        yield {"Start to first translation, s": round(seconds, 1), "PSS after the sentences, two workers, MB": pss}


PARTS = ["quality", "bulk", "latency", "clients", "start"]


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--sentences", default=3003, help="How many to time, spread over the test set. Quality takes them all.")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(data: Path, sentences: int, parts: Any) -> None:
    with tempfile.TemporaryDirectory() as scratch, served(f"--workers={usable_workers()}", "--no-cache") as server:
        bench = Bench(data, sentences, server, Path(scratch))
        bench.translate(bench.warm_up)
        for part in (part for part in PARTS if part in (parts or PARTS)):
            print(tabulate(list(getattr(bench, part)()), "keys", "github"), end="\n\n", flush=True)


if __name__ == "__main__":
    environment = {**peers.tuned_environment(), "OMP_NUM_THREADS": "1"}
    if environment != dict(os.environ):  # the allocator reads its settings only when a process starts
        os.execve(sys.executable, sys.orig_argv, environment)
    main()
