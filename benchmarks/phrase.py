"""A phrase-based en-fr model on the WMT test sets: its BLEU and speed, and what rescoring its lists adds and costs.

    python -m benchmarks.phrase --data DIR --model MODEL translate
    python -m benchmarks.phrase --data DIR --model MODEL rescore --dev-sentences 300 --test-sentences 500
    python -m benchmarks.phrase --data DIR --model MODEL rescore-speed

Weights are tuned on newstest2013, and scores are those of newstest2014. A sample is spread evenly over its set.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import sacrebleu
from sacremoses import MosesTokenizer

from benchmarks import peers
from models.catalog import Catalog
from models.loading import load_translator
from models.nbest import read_nbest
from models.runtime import Runtime
from models.textfiles import read_lines
from models.translator import Candidates, Direction, SearchOptions
from training.tuning.rescoring import pool_of

EN_FR = Direction("en", "fr")
PAIR = "--source", "en", "--target", "fr"
JUDGE = "en-fr"


class Inputs(NamedTuple):
    data: Path
    model: Path

    def sample(self, name: str, size: int) -> list[str]:
        lines = list(read_lines(self.data / "wmt" / name))
        return [lines[index * len(lines) // size] for index in range(size)] if size < len(lines) else lines


def passeur(*arguments: object, out: Path) -> float:
    """Run a command as a user would. Returns its seconds, start-up included."""
    started = time.perf_counter()
    with out.open("wb") as file:
        subprocess.run([sys.executable, "-m", "passeur", *map(str, arguments)], stdout=file, check=True)
    return time.perf_counter() - started


@click.group(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_context
def main(context: click.Context, data: Path, model: Path) -> None:
    context.obj = Inputs(data, model)


@main.command()
@click.pass_obj
def translate(inputs: Inputs) -> None:
    """All of newstest2014, through `passeur translate`."""
    source, references = (inputs.data / "wmt" / f"newstest2014.{language}" for language in EN_FR)
    print("| Beam | sacreBLEU | Seconds | Sentences/s |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        for name, options in {"10": ["--beam-size", 10], "40 (default)": []}.items():
            seconds = passeur("translate", source, *PAIR, "--model", inputs.model, *options, out=out)
            texts = list(read_lines(out))
            score = sacrebleu.corpus_bleu(texts, [list(read_lines(references))]).score
            print(f"| {name} | {score:.1f} | {seconds:.1f} | {len(texts) / seconds:.0f} |", flush=True)


@main.command()
@click.option("--dev-sentences", default=3000)
@click.option("--test-sentences", default=3003)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="A folder for the lists, to be reused.")
@click.pass_obj
def rescore(inputs: Inputs, dev_sentences: int, test_sentences: int, keep: Path | None) -> None:
    """Baseline, rescored and oracle BLEU of 1,000-best lists."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        dev, dev_references = scored_lists(inputs, "newstest2013", dev_sentences, folder)
        test, test_references = scored_lists(inputs, "newstest2014", test_sentences, folder)
        systems = {"Phrase-based baseline": {"score": 1.0}, f"`{JUDGE}` alone decides": {JUDGE: 1.0}}
        systems["`passeur rescore`, no weights"] = {"score": 0.5, JUDGE: 0.5}
        for name, options in {"two features": ["--feature=score", f"--feature={JUDGE}"], "all features": []}.items():
            out = folder / f"weights, {name}.json"
            passeur("tune", "rescoring", dev, dev_references, *options, "--out", out, out=out.with_suffix(".log"))
            systems[f"Tuned, {name}"] = json.loads(out.read_text())
        sources = inputs.sample("newstest2014.en", test_sentences)
        print_scores(test, sources, list(read_lines(test_references)), systems)


def scored_lists(inputs: Inputs, name: str, size: int, folder: Path) -> tuple[Path, Path]:
    source, references, plain, scored = (folder / f"{name}.{size}.{end}" for end in ("en", "fr", "nbest", "scored"))
    if not references.exists():
        source.write_text("".join(line + "\n" for line in inputs.sample(f"{name}.en", size)), encoding="utf-8")
        passeur("translate", source, *PAIR, "--model", inputs.model, "--n-best", 1000, out=plain)
        passeur("rescore", source, plain, *PAIR, "--model", JUDGE, out=scored)
        references.write_text("".join(line + "\n" for line in inputs.sample(f"{name}.fr", size)), encoding="utf-8")
    return scored, references


def print_scores(nbest: Path, sources: list[str], references: list[str], systems: dict[str, dict[str, float]]) -> None:
    lists: list[list[tuple[float, str]]] = [[] for _ in references]
    for entry in read_nbest(nbest):
        lists[entry.segment].append((-entry.features["score"], entry.text))
    texts = [text for found in lists for _, text in sorted(found, key=lambda each: each[0])]  # in the pool's order
    pool, names = pool_of(read_nbest(nbest), [[reference] for reference in references], "fr")
    choices = {name: pool.choices_under([weights.get(f, 0.0) for f in names]) for name, weights in systems.items()}
    lengths = np.repeat([len(source.split()) + 1 for source in sources], np.diff(pool.offsets))
    per_word = np.column_stack([pool.features[:, names.index("score")] / lengths, pool.features[:, names.index(JUDGE)]])
    choices["`--rescore-with`, no weights"] = pool._replace(features=per_word).choices_under([0.5, 0.5])
    tokenise = MosesTokenizer("fr").tokenize
    print(f"| {len(references):,} sentences, {len(texts):,} candidates | sacreBLEU | Tokenised BLEU |\n|---|--:|--:|")
    for name, chosen in (choices | {"Oracle": pool.oracle_choices()}).items():
        best = [texts[index] for index in chosen]
        tokens = [[tokenise(text, return_str=True) for text in side] for side in (best, references)]
        tokenised = sacrebleu.corpus_bleu(tokens[0], tokens[1:], tokenize="none", force=True)
        print(f"| {name} | {sacrebleu.corpus_bleu(best, [references]).score:.1f} | {tokenised.score:.1f} |")


@main.command()
@click.option("--sentences", default=4)
@click.pass_obj
def rescore_speed(inputs: Inputs, sentences: int) -> None:
    """The same lists, from text to scores, on one thread each. Run it with `peers.tuned_environment`'s variables."""
    import ctranslate2
    import torch

    torch.set_num_threads(1)
    sources = inputs.sample("newstest2014.en", 2 * sentences)[1::2]
    catalog = Catalog()
    decoder, judge = (load_translator([catalog.named_or_at(str(name))], Runtime()) for name in (inputs.model, JUDGE))
    lists = decoder.translate(sources, SearchOptions(EN_FR, n_best=1000))
    segments = [Candidates(source, [each.text for each in found]) for source, found in zip(sources, lists, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        peers.build(peers.SAME_SIZE, Path(folder))
        peer = ctranslate2.Translator(folder, compute_type="int8", inter_threads=1, intra_threads=1)

    def with_peer(batch: list[Candidates]) -> None:
        for source, texts in batch:
            targets = [peers.tokens_of(judge.target_vocabulary, text)[:-1] for text in texts]
            peer.score_batch(
                [peers.tokens_of(judge.target_vocabulary, source)] * len(texts), targets, max_batch_size=16
            )

    count = sum(len(texts) for _, texts in segments)
    print(f"| {sentences} lists, {count:,} candidates | Seconds | Candidates/s |\n|---|--:|--:|")
    for name, score in {"Passeur": lambda batch: judge.score(batch, EN_FR), "CTranslate2": with_peer}.items():
        score([Candidates(sources[0], segments[0].texts[:50])])
        started = time.perf_counter()
        score(segments)
        seconds = time.perf_counter() - started
        print(f"| {name} | {seconds:.1f} | {count / seconds:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
