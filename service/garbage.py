"""When Python looks for cycles of garbage. Passeur makes few of them, and very many objects that are in none."""

import gc

_YOUNG_OBJECTS = 20_000  # at Python's 700, a sixth of importing PyTorch or of reading a table is collecting
_USUAL_ROUNDS, _RARE_ROUNDS = 10, 300


def collect_rarely() -> None:
    gc.set_threshold(_YOUNG_OBJECTS, 1, _USUAL_ROUNDS)


def put_off_full_collections(whether: bool) -> None:
    gc.set_threshold(*gc.get_threshold()[:2], _RARE_ROUNDS if whether else _USUAL_ROUNDS)
