"""A whole Moses system, from its moses.ini."""

from pathlib import Path

import numpy as np

from models.errors import InvalidInput, Unsupported
from models.phrase.features import ORIENTATIONS, feature_names
from models.phrase.sequences import Sequences
from models.phrase.settings import MAX_WINDOW, PhraseSettings
from models.phrase.system import PhraseSystem
from training.phrase.moses.arpa import read_arpa
from training.phrase.moses.config import MosesConfig, read_config
from training.phrase.moses.fields import log_scores
from training.phrase.moses.tables import read_table, scores_for
from training.phrase.table_builder import Pairs, build_table

_STACK_SIZE = 200  # Moses' own default
_NO_TABLE_LIMIT = 1_000_000
_WORDS_TO_TELL_A_LANGUAGE = 100


def import_moses(ini: Path, distortion_limit: int | None = None, plain_text: bool = False) -> PhraseSystem:
    config = read_config(ini)
    settings = _settings(config, config.distortion_limit if distortion_limit is None else distortion_limit)
    files = {kind: config.file_of(kind) for kind in ("lm", "tm", "reordering") if kind in config.features}
    lm, lm_words = read_arpa(files["lm"])
    order, file_order = config.features["lm"].arguments.get("order", ""), len(lm.orders())
    if order.isdecimal() and int(order) < file_order:
        raise Unsupported(f"{ini}: order={order} is not supported for {files['lm'].name}, whose order is {file_order}")
    source_ids: dict[str, int] = {}
    target_ids = {word: index for index, word in enumerate(lm_words)}
    rows = read_table(files["tm"], len(config.features["tm"].weights), source_ids, target_ids)
    default = np.array(_default_reordering(config), np.float32)
    if "reordering" in files:
        reordering = scores_for(rows, read_table(files["reordering"], len(default), source_ids, target_ids), default)
    else:
        reordering = np.tile(default, (len(rows.scores), 1))
    table = build_table(Pairs(*rows, reordering, default), lm, settings.weight_vector, limit=None)
    longest = min(settings.max_phrase_length, int(rows.sources.lengths.max()))
    settings = settings.model_copy(
        update={"max_phrase_length": longest, "text": "moses" if plain_text else "tokenised"}
    )
    return PhraseSystem(settings, list(source_ids), list(target_ids), table, lm)


def guess_language(phrases: Sequences, vocabulary: list[str], option: str) -> str:
    """moses.ini does not name its languages."""
    import py3langid

    if len(vocabulary) < _WORDS_TO_TELL_A_LANGUAGE:
        raise InvalidInput(f"the table has too few words to tell its language from: name it with {option}")
    sample = range(0, len(phrases.lengths), len(phrases.lengths) // 1000 + 1)
    language: str = py3langid.classify(" ".join(phrases.spell(index, vocabulary) for index in sample))[0]
    return language


def _settings(config: MosesConfig, distortion_limit: int) -> PhraseSettings:
    if not 0 <= distortion_limit <= MAX_WINDOW:
        raise Unsupported(
            f"{config.path}: [distortion-limit] is absent or not from 0 to {MAX_WINDOW}, and unlimited reordering is "
            "not supported: choose a limit with --distortion-limit"
        )
    if config.max_phrase_length < 1:
        raise InvalidInput(f"{config.path}: [max-phrase-length] must be at least 1")
    table_limit = config.features["tm"].arguments.get("table-limit", "20")
    if not table_limit.isdecimal():
        raise InvalidInput(f"{config.path}: table-limit={table_limit} should be a whole number")
    weights = dict.fromkeys(feature_names(len(config.features["tm"].weights)), 0.0)
    for kind, feature in config.features.items():
        for index, weight in enumerate(feature.weights):
            weights[kind if kind in weights else f"{kind}_{index}"] = weight
    return PhraseSettings(
        weights=weights,
        distortion_limit=distortion_limit,
        max_phrase_length=min(config.max_phrase_length, MAX_WINDOW),
        table_limit=min(int(table_limit), _NO_TABLE_LIMIT) or _NO_TABLE_LIMIT,
        beam_size=_STACK_SIZE,
    )


def _default_reordering(config: MosesConfig) -> list[float]:
    feature = config.features.get("reordering")
    if feature is None or "default-scores" not in feature.arguments:
        return [0.0] * 2 * ORIENTATIONS
    try:
        return log_scores(feature.arguments["default-scores"].split(","), 2 * ORIENTATIONS)
    except InvalidInput as error:
        raise InvalidInput(f"{config.path}: in default-scores, {error}") from None
