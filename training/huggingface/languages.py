"""Which pairs a pretrained model translates, and what must go before a sentence to ask for each."""

import re
from collections.abc import Sequence
from itertools import product

from models.errors import InvalidInput
from models.translator import Direction
from training.corpus.languages import short_code
from training.huggingface.checkpoint import Checkpoint

_NAME_THE_PAIR = "name its languages with --source and --target"


def marian_prompts(
    checkpoint: Checkpoint, sources: Sequence[str], targets: Sequence[str]
) -> dict[Direction, list[str]]:
    """A model with several target languages is told which by a piece such as `>>fra<<`."""
    pieces = sorted(piece for piece in checkpoint.read_json("vocab.json") if re.fullmatch(">>.+<<", piece))
    labels = {code: piece for piece in pieces if (code := short_code(piece[2:-2]))}
    if targets and not labels:
        _check_only_target(checkpoint, targets)
    sources = sources or _declared(checkpoint, "source")
    if not targets:
        targets = _declared(checkpoint, "target")
        if labels:  # a vocabulary may hold labels that were never trained
            targets = [target for target in targets if target in labels] or list(labels)
    if not sources or not targets:
        raise InvalidInput(f"{checkpoint.name} does not say what it translates: {_NAME_THE_PAIR}")
    if labels and (unknown := [target for target in targets if target not in labels]):
        raise InvalidInput(f"{checkpoint.name} does not translate into {unknown[0]}; its targets: {', '.join(labels)}")
    return {pair: [labels[pair.target]] if labels else [] for pair in _pairs(sources, targets)}


def t5_prefixes(
    checkpoint: Checkpoint, sources: Sequence[str], targets: Sequence[str], prefix: str | None
) -> dict[Direction, str]:
    """T5 is told its task in words. Its configuration lists those of the original models."""
    if prefix is not None:
        if not sources or len(targets) != 1:
            raise InvalidInput("--prefix asks for one language: give it with --source and a single --target")
        return dict.fromkeys(_pairs(sources, targets), prefix)
    tasks = checkpoint.read_json("config.json").get("task_specific_params")
    known = {
        Direction(*match.groups()): str(task.get("prefix", ""))
        for name, task in (tasks.items() if isinstance(tasks, dict) else ())
        if (match := re.fullmatch(r"translation_(\w+)_to_(\w+)", name)) and isinstance(task, dict)
    }
    wanted = _pairs(sources or [pair.source for pair in known], targets or [pair.target for pair in known])
    chosen = {pair: known[pair] for pair in wanted if pair in known}
    if not chosen or set(sources) - {pair.source for pair in chosen} or set(targets) - {pair.target for pair in chosen}:
        raise InvalidInput(
            f"{checkpoint.name} lists these translation tasks: {', '.join(map(str, known)) or 'none'}. For another, "
            f"{_NAME_THE_PAIR}, and give the words that it was trained to expect with --prefix"
        )
    return chosen


def _check_only_target(checkpoint: Checkpoint, targets: Sequence[str]) -> None:
    """A fine-tuned model may still declare its parent's target, so another is believed, unless it cannot be right."""
    if len(set(targets)) > 1:
        raise InvalidInput(f"{checkpoint.name} translates into one language: give a single --target")
    if targets[0] in set(_declared(checkpoint, "source")) - set(_declared(checkpoint, "target")):
        raise InvalidInput(f"{checkpoint.name} translates from {targets[0]}, not into it: each way has its own model")


def _declared(checkpoint: Checkpoint, side: str) -> list[str]:
    """OPUS-MT's cards list the languages one by one, where its tokenizers may name only their family."""
    if listed := re.search(rf"^\W*{side} language(?:s|\(s\))?\W*?: *(.+)$", checkpoint.card, re.I | re.M):
        words = re.split(r"[\s,]+", listed[1].strip("* \r"))
        if all(codes := list(map(short_code, words))):  # some cards have prose here
            return [code for code in codes if code]
    declared = checkpoint.read_json("tokenizer_config.json").get(f"{side}_lang") or ""
    return [code for word in str(declared).split("+") if (code := short_code(word))]


def _pairs(sources: Sequence[str], targets: Sequence[str]) -> list[Direction]:
    return list(dict.fromkeys(Direction(*pair) for pair in product(sources, targets) if pair[0] != pair[1]))
