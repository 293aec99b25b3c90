"""The features of a derivation, whose weighted sum is its score. Their signs and sizes are those of Moses."""

# How a phrase lies in the source, seen from its neighbour in the translation.
MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3

# Where each feature stands in a vector of features or of weights.
LM, DISTORTION, WORD_PENALTY, PHRASE_PENALTY, UNKNOWN_PENALTY, REORDERING = range(6)
TABLE = REORDERING + 2 * ORIENTATIONS

PER_UNKNOWN_WORD = -100.0


def feature_names(table_scores: int) -> list[str]:
    return [
        *("lm", "distortion", "word_penalty", "phrase_penalty", "unknown_word_penalty"),
        *(f"reordering_{index}" for index in range(2 * ORIENTATIONS)),
        *(f"tm_{index}" for index in range(table_scores)),
    ]
