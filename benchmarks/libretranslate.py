"""What LibreTranslate's routes cost beside /v1/translate: `python -m benchmarks.libretranslate --data DIR`."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import click
from tabulate import tabulate

from benchmarks.served import Client, served

JSON, FORM, UPLOAD = "application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=cut"

Request = tuple[str, str, str]  # path, media type, body


def _upload(text: str, pair: dict[str, str]) -> Request:
    part = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n{text}\r\n--cut--\r\n'
    return f"/translate_file?{urlencode(pair)}", UPLOAD, part


WAYS: dict[str, Callable[[str, dict[str, str]], Request]] = {
    "`/v1/translate`": lambda text, pair: ("/v1/translate", JSON, json.dumps({"text": text, **pair})),
    "`/translate`, JSON": lambda text, pair: ("/translate", JSON, json.dumps({"q": text, **pair})),
    "`/translate`, form": lambda text, pair: ("/translate", FORM, urlencode({"q": text, **pair})),
    "`/translate_file`": _upload,
}


def milliseconds(client: Client, path: str, media_type: str, body: str) -> float:
    start = time.perf_counter()
    client.request("POST", path, body.encode(), {"Content-Type": media_type})
    response = client.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}: {answer[:200]!r}")
    return 1000 * (time.perf_counter() - start)


def medians(client: Client, texts: Sequence[str], target: str) -> list[float]:
    """The ways take turns, and a different one goes first for each text."""
    names = list(WAYS)
    times: dict[str, list[float]] = {name: [] for name in names}
    for number, text in enumerate(texts):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            times[name].append(milliseconds(client, *WAYS[name](text, {"source": "en", "target": target})))
    return [median(times[name]) for name in names]


@click.command()
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True)
def main(data: Path) -> None:
    lines = (data / "wmt" / "newstest2013.en").read_text(encoding="utf-8").splitlines()
    cases = {  # English to English needs no model, and so shows the route alone
        "One sentence": (lines[:100], "fr"),
        "200 lines": (["\n".join(lines[100:300])] * 3, "fr"),
        "One sentence, no model": (lines[:500], "en"),
        "3,000 lines, no model": (["\n".join(lines)] * 5, "en"),
    }
    with served("--no-cache") as server:
        client = Client(server)
        medians(client, lines[-5:], "fr")
        rows = [[name, *medians(client, *case)] for name, case in cases.items()]
    print(tabulate(rows, ["Median ms", *WAYS], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
