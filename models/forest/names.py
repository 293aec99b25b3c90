"""Finding columns by name."""

from collections.abc import Sequence

from models.errors import InvalidInput


def fold_name(name: str) -> str:
    """A column is found whatever its letter case, and with spaces for underscores."""
    return "_".join(name.casefold().split())


def find_column(name: str, names: Sequence[str], where: str) -> int | None:
    """Its index: by its exact name or, failing that, its folded one."""
    found = [index for index, other in enumerate(names) if other == name]
    found = found or [index for index, other in enumerate(names) if fold_name(other) == fold_name(name)]
    if len(found) > 1:
        raise InvalidInput(f"{where} has {len(found)} columns named '{name}'; keep one")
    return found[0] if found else None


def require_columns(wanted: Sequence[str], names: Sequence[str], where: str) -> list[int]:
    found = [find_column(name, names, where) for name in wanted]
    if missing := [name for name, index in zip(wanted, found, strict=True) if index is None]:
        raise InvalidInput(f"{where} has no column {listing(missing)}; its columns are: {listing(names, 60) or 'none'}")
    return [index for index in found if index is not None]


def listing(names: Sequence[str], most: int = 10) -> str:
    """For messages."""
    return ", ".join(repr(name[:60]) for name in names[:most]) + (", ..." if len(names) > most else "")
