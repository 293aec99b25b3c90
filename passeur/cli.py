"""The `passeur` program."""

import gc
from typing import Any

from passeur.groups import PackageGroup
from service.garbage import collect_rarely


class _Program(PackageGroup):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        collect_rarely()
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()  # or Python would walk all of PyTorch or numba several times as it exits


main = _Program("passeur.commands", help="Translate, rescore, score and predict, with models that you can train.")
