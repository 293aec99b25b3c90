import os
import subprocess
import sys

import numpy as np
import pytest

from models.neural.int8.arithmetic import exp, sigmoid, tanh

TRANSLATE = """
from models.catalog import Catalog
from models.loading import load_translator
from models.runtime import Runtime
from models.translator import Direction, SearchOptions

translator = load_translator([Catalog().named("en-fr")], Runtime())
sentences = [f"The {count} ferries that left the harbour at dawn came back in a storm." for count in range(2, 40)]
print(translator.translate(sentences, SearchOptions(Direction("en", "fr"), beam_size=2, scores=True)))
"""


@pytest.mark.parametrize(
    ("fast", "exact", "highest"),
    [(tanh, np.tanh, 30), (sigmoid, lambda x: 1 / (1 + np.exp(-x)), 30), (exp, np.exp, 0)],
)
def test_functions_are_within_a_ten_thousandth_and_never_pass_one(fast, exact, highest):
    points = np.linspace(-30, highest, 6001, dtype=np.float32)
    values = np.array([fast(x) for x in points])
    assert np.abs(values - exact(points)).max() < 1.1e-4
    assert np.abs(values).max() <= 1


def test_the_process_that_compiles_the_kernels_agrees_to_the_bit_with_those_that_load_them(tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    compiling, loading = (subprocess.check_output([sys.executable, "-c", TRANSLATE], env=environment) for _ in range(2))
    assert b"score=-" in compiling
    assert compiling == loading
