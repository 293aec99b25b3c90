import gc
import weakref

import pytest

from models.errors import BadArtifact
from models.runtime import Runtime
from service.settings import MEGABYTE
from service.workers.messages import refer_to
from service.workers.shelf import Shelf
from tests.service.fakes import load_fake, write_fake_model


@pytest.fixture(autouse=True)
def thaw():
    yield
    gc.unfreeze()


def test_the_least_recently_used_model_is_unloaded_and_freed(tmp_path):
    a, b, c = (refer_to([write_fake_model(tmp_path / name, name, 4 * MEGABYTE)]) for name in "abc")
    shelf = Shelf(load_fake, Runtime(), 10 * MEGABYTE)
    first, second = shelf.get(a), shelf.get(b)
    second.cycle = second
    second = weakref.ref(second)
    assert shelf.get(a) is first
    shelf.get(c)
    assert (a in shelf, b in shelf, c in shelf) == (True, False, True)
    assert second() is None
    assert shelf.get(b).signature == "b"


def test_a_model_counts_for_the_memory_it_takes_and_is_served_even_over_the_budget(tmp_path):
    a, b = (refer_to([write_fake_model(tmp_path / name, name)]) for name in "ab")
    shelf = Shelf(lambda *_: b"x" * (40 * MEGABYTE), Runtime(), 20 * MEGABYTE)
    shelf.get(a), shelf.get(b)
    assert (a in shelf, b in shelf) == (False, True)


def test_a_model_replaced_in_the_midst_of_loading_is_not_kept_under_the_old_digest(tmp_path):
    old = refer_to([write_fake_model(tmp_path / "model", "old")])
    shelf = Shelf(lambda *_: load_fake([write_fake_model(tmp_path / "model", "new")]), Runtime(), MEGABYTE)
    with pytest.raises(BadArtifact, match="replaced"):
        shelf.get(old)
    assert old not in shelf
