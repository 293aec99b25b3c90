"""The features that take text."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.features import bare, inputs
from benchmarks.features.cases import Case, Command, Feature, Post, Start
from benchmarks.features.inputs import TestSet, as_lines, without_a_word
from benchmarks.served import ENGLISH_TO_FRENCH
from models.catalog import BUNDLED
from models.translator import Candidates
from service.text.detection import SAMPLE_CHARACTERS

DEFAULT = (BUNDLED / "en-fr",)
PAIR = ["--source=en", "--target=fr"]
_RUNNING = [*PAIR, "--workers=1", "--device=cpu"]
SIZES, FEWER, MORE = (1, 30, 300), (1, 10, 100), (1, 100, 1000)
WITH_SMALL_MODELS = ("lstm", "bahdanau", "lstm+bahdanau", "phrase")
_DOCUMENTS = {
    "txt": as_lines,
    "md": inputs.as_markdown,
    "html": inputs.as_html,
    "srt": inputs.as_subtitles,
    "po": inputs.as_catalogue,
}


def text_features(data: Path, small: Path, others: Sequence[Path], redis_url: str) -> Iterator[Feature]:
    news = TestSet(data / "wmt/newstest2014.en", data / "wmt/newstest2014.fr")
    captions = TestSet(data / "multi30k/test_2016_flickr.en.gz", data / "multi30k/test_2016_flickr.fr.gz")

    def feature(name: str, sizes: tuple[int, ...], case: Callable[..., Case], text: TestSet = news) -> Feature:
        return Feature(name, sizes, "lines", lambda size: case(*text.sample(size)))

    yield feature("translation", SIZES, _plain)
    for name in WITH_SMALL_MODELS:
        yield feature(name, MORE, partial(_with_models, tuple(small / each for each in name.split("+"))), captions)
    for model in others:
        yield feature(model.name, FEWER, partial(_with_models, (model,)))
    yield feature("5-best", FEWER, _n_best)
    yield feature("alignments", SIZES, _alignments)
    yield feature("glossary", SIZES, _glossary)
    yield feature("html", SIZES, _html)
    for suffix in _DOCUMENTS:
        yield feature(f"{suffix}-file", SIZES, partial(_document, suffix))
    yield feature("auto-source", SIZES, _auto_source)
    yield feature("detection", SIZES, _detection)
    yield feature("rescoring", FEWER, _rescoring)
    yield feature("bleu", (1, 300, 3000), _bleu)
    yield feature("memory-cache", MORE, partial(_cached, None))._replace(cache="memory")
    yield feature("redis-cache", MORE, partial(_cached, redis_url))._replace(cache="redis")
    yield feature("start", (1,), lambda lines, _: Case(partial(bare.translate, DEFAULT, lines), [Start(_v1(lines))]))


def _v1(text: str | list[str], path: str = "/v1/translate", **fields: object) -> Post:
    return Post.json(path, text=text, **ENGLISH_TO_FRENCH | fields)


def _libre(text: str | list[str], **fields: object) -> Post:
    return Post.json("/translate", q=text, **ENGLISH_TO_FRENCH | fields)


def _command(lines: list[str], *options: str, **files: str) -> Command:
    return Command(["translate", "lines", *_RUNNING, *options], {"lines": as_lines(lines), **files})


def _plain(lines: list[str], _: list[str]) -> Case:
    ways = [_v1(lines), _v1(as_lines(lines), "/v1/translate/stream"), _libre(lines)]
    return Case(partial(bare.translate, DEFAULT, lines), [*ways, _command(lines)])


def _with_models(models: tuple[Path, ...], lines: list[str], _: list[str]) -> Case:
    ways = [_v1(lines, model=[each.name for each in models]), _command(lines, *(f"--model={each}" for each in models))]
    return Case(partial(bare.translate, models, lines), ways)


def _n_best(lines: list[str], _: list[str]) -> Case:
    ways = [_v1(lines, n_best=5), _libre(lines, alternatives=4), _command(lines, "--n-best=5")]
    return Case(partial(bare.translate, DEFAULT, lines, n_best=5, scores=True), ways)


def _alignments(lines: list[str], _: list[str]) -> Case:
    ways = [_v1(lines, alignments=True), _command(lines, "--alignments")]
    return Case(partial(bare.translate, DEFAULT, lines, alignments=True), ways)


def _glossary(lines: list[str], _: list[str]) -> Case:
    command = _command(lines, "--glossary=terms.json", **{"terms.json": json.dumps(inputs.GLOSSARY)})
    return Case(partial(bare.translate, DEFAULT, lines), [_v1(lines, glossary=inputs.GLOSSARY), command])


def _html(lines: list[str], _: list[str]) -> Case:
    page = inputs.as_html(lines)
    return Case(partial(bare.translate, DEFAULT, lines), [_v1(page, format="html"), _libre(page, format="html")])


def _document(suffix: str, lines: list[str], _: list[str]) -> Case:
    name, content = f"news.{suffix}", _DOCUMENTS[suffix](lines)
    ways = [Post.upload(path, name, content, **ENGLISH_TO_FRENCH) for path in ("/v1/translate/file", "/translate_file")]
    return Case(
        partial(bare.translate, DEFAULT, lines), [*ways, Command(["translate", name, *_RUNNING], {name: content})]
    )


def _auto_source(lines: list[str], _: list[str]) -> Case:
    ways = [_v1(lines, source="auto"), _libre(lines, source="auto"), _command(lines, "--source=auto")]
    return Case(partial(bare.detect_and_translate, DEFAULT, lines), ways)


def _detection(lines: list[str], _: list[str]) -> Case:
    text = " ".join(lines)
    return Case(partial(bare.detect, text[:SAMPLE_CHARACTERS]), [Post.json("/detect", q=text)])


def _rescoring(lines: list[str], references: list[str]) -> Case:
    """Ten candidates a line."""
    lists = [[without_a_word(text, place) for place in range(10)] for text in references]
    segments = list(map(Candidates, lines, lists))
    body = [{"text": line, "candidates": [{"text": text} for text in texts]} for line, texts in segments]
    n_best = [f"{index} ||| {text} ||| lm= -1 ||| -1" for index, texts in enumerate(lists) for text in texts]
    command = Command(["rescore", "lines", "list", *_RUNNING], {"lines": as_lines(lines), "list": as_lines(n_best)})
    post = Post.json("/v1/rescore", segments=body, **ENGLISH_TO_FRENCH)
    return Case(partial(bare.score, DEFAULT, segments), [post, command])


def _bleu(_: list[str], references: list[str]) -> Case:
    hypotheses = [without_a_word(text, 5) for text in references]
    body = [{"hypothesis": ours, "references": [theirs]} for ours, theirs in zip(hypotheses, references, strict=True)]
    command = Command(["bleu", "ours", "theirs"], {"ours": as_lines(hypotheses), "theirs": as_lines(references)})
    return Case(partial(bare.bleu, hypotheses, references), [Post.json("/v1/bleu", segments=body), command])


def _cached(redis_url: str | None, lines: list[str], references: list[str]) -> Case:
    return Case(partial(bare.recall, lines, references, redis_url), [_v1(lines), _libre(lines)])
