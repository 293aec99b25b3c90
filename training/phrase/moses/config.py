"""moses.ini: which features a system has, where their files are, and how much each weighs."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from models.errors import InvalidInput, Unsupported
from models.textfiles import read_lines
from training.phrase.moses.fields import line_error, number

# Moses' features by the name that they have here, and the arguments that leave their scores as we compute them.
_KINDS = {
    "KENLM": "lm",
    "SRILM": "lm",
    "IRSTLM": "lm",
    "Distortion": "distortion",
    "WordPenalty": "word_penalty",
    "PhrasePenalty": "phrase_penalty",
    "UnknownWordPenalty": "unknown_word_penalty",
    "LexicalReordering": "reordering",
    "PhraseDictionaryMemory": "tm",
}
_FREE_ARGUMENTS = {
    "name",
    "path",
    "num-features",
    "order",
    "table-limit",
    "default-scores",
    "lazyken",
    "load",
    "tuneable",
}
_FIXED_ARGUMENTS = {
    "factor": "0",
    "input-factor": "0",
    "output-factor": "0",
    "oov-feature": "0|false",
    "type": "((wbe|phrase)-)?msd-bidirectional-fe(-allff)?",
}

_READ_SECTIONS = {"feature", "weight", "distortion-limit", "max-phrase-length"}
_FIXED_SECTIONS = {
    "input-factors": "0",
    "output-factors": "0",
    "mapping": r"(0\s+)?T\s+0",
    "inputtype": "0",
    "search-algorithm": "0|1",
    "drop-unknown": "0|false",
}
_SEARCH_SECTIONS = {  # how hard Moses searches and what it prints, which are no part of the model
    *("stack", "s", "beam-threshold", "b", "cube-pruning-pop-limit", "cube-pruning-diversity"),
    *("threads", "verbose", "v", "n-best-list", "n-best-factor", "use-persistent-cache"),
}


class _Line(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Feature:
    name: str
    arguments: dict[str, str]
    weights: list[float]


@dataclass(frozen=True)
class MosesConfig:
    path: Path
    features: dict[str, Feature]  # by their names here
    distortion_limit: int  # negative for none
    max_phrase_length: int

    def file_of(self, kind: str) -> Path:
        """Relative to moses.ini. Like Moses, this finds a file that has been compressed since."""
        feature = self.features[kind]
        if "path" not in feature.arguments:
            raise InvalidInput(f"{self.path}: the feature {feature.name} has no path=")
        path = self.path.parent / feature.arguments["path"]
        for candidate in path, path.with_name(path.name + ".gz"):
            if candidate.is_file():
                return candidate
        raise InvalidInput(f"{self.path}: the file of {feature.name}, {path}, does not exist")


def read_config(path: Path) -> MosesConfig:
    sections = _read_sections(path)
    for name, lines in sections.items():
        is_fixed = name in _FIXED_SECTIONS and re.fullmatch(_FIXED_SECTIONS[name], "\n".join(text for _, text in lines))
        if not (is_fixed or name in _READ_SECTIONS or name in _SEARCH_SECTIONS):
            raise Unsupported(f"{path}: [{name}] {' '.join(text for _, text in lines)[:60]} is not supported")
    features = _read_features(path, sections["feature"], _read_weights(path, sections["weight"]))
    for kind, name in ("tm", "PhraseDictionaryMemory"), ("lm", "KENLM"):
        if kind not in features:
            raise InvalidInput(f"{path} has no {name} under [feature]")
    return MosesConfig(
        path,
        features,
        _integer(path, sections["distortion-limit"], default=-1),
        _integer(path, sections["max-phrase-length"], default=20),
    )


def _read_sections(path: Path) -> dict[str, list[_Line]]:
    sections: dict[str, list[_Line]] = defaultdict(list)
    lines: list[_Line] | None = None
    for line, text in enumerate(read_lines(path), 1):
        text = text.partition("#")[0].strip()
        if text.startswith("[") and text.endswith("]"):
            lines = sections[text[1:-1].strip().lower()]
        elif text and lines is not None:  # Moses, too, ignores what comes before the first section
            lines.append(_Line(line, text))
    return sections


def _read_weights(path: Path, lines: list[_Line]) -> dict[str, list[float]]:
    weights = {}
    for line, text in lines:
        name, equals, values = text.partition("=")
        try:
            if not equals or name.strip() in weights:
                raise InvalidInput("each feature has one line of weights, such as 'Distortion0= 0.3'")
            weights[name.strip()] = [number(value) for value in values.split()]
        except InvalidInput as error:
            raise line_error(path, line, error) from None
    return weights


def _read_features(path: Path, lines: list[_Line], weights: dict[str, list[float]]) -> dict[str, Feature]:
    features: dict[str, Feature] = {}
    for line, text in lines:
        moses_kind, *words = text.split()
        arguments = {key: value for key, _, value in (word.partition("=") for word in words)}
        if refusal := _refusal(moses_kind, arguments, features):
            raise Unsupported(str(line_error(path, line, refusal)))
        kind, name = _KINDS[moses_kind], arguments.get("name", f"{moses_kind}0")
        given = weights.pop(name, [1.0] if kind == "unknown_word_penalty" else [])
        expected = {"tm": arguments.get("num-features", str(len(given) or 1)), "reordering": "6"}.get(kind, "1")
        if str(len(given)) != expected or not given:
            raise line_error(path, line, f"{name} needs {expected} under [weight], and has {len(given)}")
        if moses_kind == "KENLM":
            arguments.pop("order", None)  # KenLM takes the file's order, whatever this says
        features[kind] = Feature(name, arguments, given)
    if weights:
        raise InvalidInput(f"{path}: [weight] names {next(iter(weights))}, which is not under [feature]")
    return features


def _refusal(moses_kind: str, arguments: dict[str, str], earlier: dict[str, Feature]) -> str | None:
    if moses_kind not in _KINDS:
        return f"the feature {moses_kind[:60]} is not supported; these are: {', '.join(_KINDS)}"
    if _KINDS[moses_kind] in earlier:
        return f"a second {moses_kind} is not supported"
    for key, value in arguments.items():
        if key not in _FREE_ARGUMENTS and not re.fullmatch(_FIXED_ARGUMENTS.get(key, "(?!)"), value):
            return f"{moses_kind} with {key}={value} is not supported"
    return None


def _integer(path: Path, lines: list[_Line], default: int) -> int:
    if lines and (len(lines) > 1 or not re.fullmatch(r"[-+]?[0-9]{1,9}", lines[0].text)):
        raise line_error(path, lines[-1].number, "one whole number should stand in this section")
    return int(lines[0].text) if lines else default
