"""A phrase-based system as the files that Moses reads."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from models.errors import InvalidInput
from models.phrase.features import DISTORTION, LM, PHRASE_PENALTY, REORDERING, TABLE, UNKNOWN_PENALTY, WORD_PENALTY
from models.phrase.system import PhraseSystem
from training.phrase.moses.arpa import arpa_lines
from training.phrase.moses.tables import probabilities, table_lines

_ESCAPES = str.maketrans({"|": "&#124;", "[": "&#91;", "]": "&#93;"})  # these mean something to Moses

_INI = """\
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
{settings.distortion_limit}

[max-phrase-length]
{settings.max_phrase_length}

[feature]
KENLM name=LM0 factor=0 order={order} path=lm.arpa
Distortion
WordPenalty
PhrasePenalty
UnknownWordPenalty
LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff {factors} path=reordering-table default-scores={default}
PhraseDictionaryMemory name=TranslationModel0 num-features={scores} {factors} path=phrase-table table-limit={settings.table_limit}

[weight]
"""  # noqa: E501


def export_moses(system: PhraseSystem, out: Path, sentences: Iterable[list[str]] | None = None) -> None:
    """Write moses.ini and its three files; and `sentences`, which are lists of tokens, as input.txt."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InvalidInput(f"{out} is not an empty folder: choose another")
    out.mkdir(parents=True, exist_ok=True)
    if sentences is not None:
        with _create(out / "input.txt") as file:
            file.writelines(" ".join(_escaped(system, tokens)) + "\n" for tokens in sentences)
    source_words, target_words = _escaped(system, system.source_words), _escaped(system, system.target_words)
    with _create(out / "lm.arpa") as file:
        file.writelines(line + "\n" for line in arpa_lines(system.language_model, target_words))
    with _create(out / "phrase-table") as phrases, _create(out / "reordering-table") as reordering:
        lines = table_lines(system.table, source_words, target_words)
        for phrase_line, reordering_line in tqdm(lines, total=len(system.table.scores), unit_scale=True, disable=None):
            phrases.write(phrase_line + "\n")
            reordering.write(reordering_line + "\n")
    with _create(out / "moses.ini") as file:  # last, so that a folder that has it is whole
        file.write(_ini(system))


def _create(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="\n")


def _escaped(system: PhraseSystem, words: list[str]) -> list[str]:
    return [word.translate(_ESCAPES) for word in words] if system.settings.text == "plain" else words


def _ini(system: PhraseSystem) -> str:
    vector = system.settings.weight_vector.tolist()
    weights = {
        "LM0": [vector[LM]],
        "Distortion0": [vector[DISTORTION]],
        "WordPenalty0": [vector[WORD_PENALTY]],
        "PhrasePenalty0": [vector[PHRASE_PENALTY]],
        "UnknownWordPenalty0": [vector[UNKNOWN_PENALTY]],
        "LexicalReordering0": vector[REORDERING:TABLE],
        "TranslationModel0": vector[TABLE:],
    }
    head = _INI.format(
        settings=system.settings,
        order=len(system.language_model.orders()),
        factors="input-factor=0 output-factor=0",
        default=probabilities(system.table.reordering[0]).replace(" ", ","),
        scores=len(vector) - TABLE,
    )
    return head + "".join(f"{name}= {' '.join(map(str, values))}\n" for name, values in weights.items())
