"""The bundled `lips` through each interface, on a real server with one worker."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from websockets.sync.client import connect

from benchmarks.served import Client, served
from benchmarks.spatiotemporal.tasks import Setup, print_table

SENTENCE, HOUR = 75, 90_000  # frames
ROUTE = "/v1/spatiotemporal/predict"


def interfaces(setup: Setup) -> None:
    phonemes = list(islice(cycle(setup.tasks[0].test.columns["phoneme"].cells()), HOUR))
    sentence, hour = ({"model": "lips", "sequences": [{"phoneme": phonemes[:size]}]} for size in (SENTENCE, HOUR))
    with served("--preload=lips") as server, ThreadPoolExecutor(1) as pool:
        client, watcher = Client(server), Client(server)
        seconds = {
            "POST, a sentence (75 frames)": statistics.median(client.ask(ROUTE, sentence) for _ in range(200)),
            "POST, an hour (90,000 frames)": statistics.median(client.ask(ROUTE, hour) for _ in range(3)),
        }
        running, waits = pool.submit(client.ask, ROUTE, hour), []
        while not running.done():
            waits.append(watcher.ask("/health"))
            time.sleep(0.005)
        seconds["Slowest `/health` meanwhile"] = max(waits)
        with connect(f"ws://127.0.0.1:{server.port}/v1/spatiotemporal/stream?model=lips", proxy=None) as socket:
            socket.recv()
            waits = []
            for phoneme in phonemes[:500]:
                start = time.perf_counter()
                socket.send(json.dumps({"frames": {"phoneme": [phoneme]}}))
                socket.recv()
                waits.append(time.perf_counter() - start)
            seconds["WebSocket, a frame there and back"] = statistics.median(waits)
    seconds["`passeur predict`, a sentence"] = _command(phonemes[:SENTENCE])
    seconds["`passeur predict`, an hour"] = _command(phonemes)
    print_table(["Interface", "ms"], [[name, f"{1000 * value:,.1f}"] for name, value in seconds.items()])


def _command(phonemes: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "frames.csv"
        table.write_text("sequence,frame,phoneme\n" + "".join(f"a,{n},{label}\n" for n, label in enumerate(phonemes)))
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "passeur", "predict", table, "--model=lips"], stdout=subprocess.DEVNULL, check=True
        )
        return time.perf_counter() - start
