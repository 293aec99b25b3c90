"""The engine over real worker processes, which hold fake models."""

import asyncio
import os
import signal
import sys
import time

import psutil
import pytest

from models.errors import BadArtifact, InvalidInput
from models.translator import Candidates, Score, SearchOptions
from service.errors import InternalError, TryLater, WorkerLost
from service.pooled_engine import open_engine
from service.settings import MEGABYTE, PoolSettings
from service.storage.store import MemoryStore
from tests.service.fakes import EN_FR, FakeTranslator, load_fake, write_fake_model

pytestmark = pytest.mark.anyio

GREEDY = SearchOptions(EN_FR)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_fake_model(tmp_path_factory.mktemp("models") / "fake")


@pytest.fixture(scope="module")
async def engine(model):
    settings = PoolSettings(device="cpu", workers=2)
    async with open_engine(settings, load=load_fake, cache_store=MemoryStore(64 * MEGABYTE, 600)) as engine:
        yield engine


async def texts(engine, model, sentences):
    return [hypotheses[0].text for hypotheses in await engine.translate([model], sentences, GREEDY)]


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def load_slowly(artifacts, runtime):
    time.sleep(0.6)
    return FakeTranslator()


def load_and_die(artifacts, runtime):
    os._exit(1)


async def test_results_come_in_order_across_slices_and_workers(engine, model):
    sentences = [f"{number % 4999} " + "word " * (number % 7) for number in range(10_000)]
    assert await texts(engine, model, sentences) == [sentence.upper() for sentence in sentences]
    assert await texts(engine, model, []) == []


async def test_scores_and_calls(engine, model):
    segments = [Candidates("a", ["", "b c", ""]), Candidates("d", [])]
    assert await engine.score([model], segments, EN_FR) == [[Score(-1, 1), Score(-4, 3), Score(-1, 1)], []]
    assert await engine.call(divmod, 7, 2) == (3, 1)
    assert await engine.call(os.getenv, "MKL_NUM_THREADS") == "1"
    assert await engine.call_with_model(model, getattr, "signature") == ""


async def test_the_cache_is_keyed_on_the_model_and_the_options(engine, model, tmp_path):
    async def computed_at(model, options):
        return (await engine.translate([model], ["cached"], options))[0][0].features["at"]

    other = write_fake_model(tmp_path / "fake", "other")
    uses = [(model, GREEDY), (other, GREEDY), (model, SearchOptions(EN_FR, beam_size=2))]
    first = [await computed_at(*use) for use in uses]
    assert len(set(first)) == 3
    assert [await computed_at(*use) for use in uses] == first


@pytest.mark.parametrize(
    ("word", "error"), [("unacceptable", InvalidInput), ("buggy", InternalError), ("segfault", WorkerLost)]
)
async def test_a_bad_input_fails_alone(engine, model, word, error):
    requests = [["dawdle one " + word[:3]], ["dawdle two " + word[:3]], [f"before {word[:3]}"], [word], [word[:3]]]
    results = await asyncio.gather(*(texts(engine, model, each) for each in requests), return_exceptions=True)
    assert isinstance(results.pop(3), error)
    assert results == [[each.upper()] for [each] in requests if each != word]


async def test_a_reply_that_cannot_be_read_fails_its_call(engine):
    with pytest.raises(WorkerLost):
        await engine.call(TryLater, "this class pickles, but does not unpickle", 1)


async def test_work_survives_the_death_of_every_worker(engine, model):
    await until(lambda: sum(worker.started for worker in engine.pool.workers) == 2)
    sentences = [f"dawdle {number} killed" for number in range(20)]
    request = asyncio.create_task(texts(engine, model, sentences))
    await until(lambda: all(worker.main.batch for worker in engine.pool.workers))
    killed = [worker.pid for worker in engine.pool.workers]
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    assert await request == [sentence.upper() for sentence in sentences]
    await until(lambda: len(engine.pool.workers) == 2 and not any(map(psutil.pid_exists, killed)))


async def test_a_short_request_runs_beside_a_long_batch_and_outlives_its_death(model):
    async with open_engine(PoolSettings(device="cpu", workers=1, stall_seconds=60), load=load_fake) as engine:
        endless = asyncio.create_task(texts(engine, model, ["deadlock" * 1000]))
        [worker] = engine.pool.workers
        await until(lambda: worker.main.batch)
        assert await asyncio.wait_for(texts(engine, model, ["short"]), 30) == ["SHORT"]
        beside = asyncio.create_task(texts(engine, model, ["dawdle" * 10]))
        await until(lambda: worker.side.batch)
        endless.cancel()
        worker.kill()
        assert await beside == ["DAWDLE" * 10]


async def test_a_frozen_worker_is_replaced_and_its_work_retried(model):
    async with open_engine(PoolSettings(device="cpu", workers=1, stall_seconds=0.5), load=load_fake) as engine:
        await texts(engine, model, ["warm"])
        [frozen] = engine.pool.workers
        os.kill(frozen.pid, signal.SIGSTOP)
        assert await texts(engine, model, ["thawed"]) == ["THAWED"]
        assert not psutil.pid_exists(frozen.pid)


async def test_an_input_that_spins_for_ever_fails_alone(model):
    settings = PoolSettings(device="cpu", workers=1, batch_timeout_seconds=0.4)
    async with open_engine(settings, load=load_fake) as engine:
        requests = (texts(engine, model, [sentence]) for sentence in ("livelock", "fine"))
        lost, fine = await asyncio.gather(*requests, return_exceptions=True)
    assert isinstance(lost, WorkerLost) and fine == ["FINE"]


async def test_slow_loading_is_not_a_hang_and_ready_waits_for_it(model, tmp_path):
    settings = PoolSettings(device="cpu", workers=1, stall_seconds=0.4, batch_timeout_seconds=0.4)
    async with open_engine(settings, preload=[model], load=load_slowly) as engine:
        [worker] = engine.pool.workers
        assert not engine.ready
        assert await texts(engine, write_fake_model(tmp_path / "late", "late"), ["a"]) == ["A"]
        assert engine.ready and engine.pool.workers == {worker}


async def test_a_model_that_kills_its_loader_leaves_the_pool_working(model):
    async with open_engine(PoolSettings(device="cpu", workers=1), preload=[model], load=load_and_die) as engine:
        assert await engine.call(divmod, 7, 2) == (3, 1)


async def test_a_model_that_cannot_be_preloaded_is_logged(tmp_path, caplog):
    damaged = write_fake_model(tmp_path / "bitrot")
    (damaged.path / "signature").unlink()
    async with open_engine(PoolSettings(device="cpu", workers=1), preload=[damaged], load=load_fake) as engine:
        await until(lambda: engine.ready)
    assert "signature is missing" in caplog.records[-1].fields["not_preloaded"][0]


async def test_workers_that_cannot_start_fail_the_queue(monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program("false"))
    async with open_engine(PoolSettings(device="cpu", workers=1)) as engine:
        with pytest.raises(WorkerLost, match="cannot start"):
            await engine.call(divmod, 7, 2)


async def test_cancelling_empties_the_queue(engine, model):
    request = asyncio.create_task(texts(engine, model, [f"dawdle {'long ' * 50}{number}" for number in range(9000)]))
    await until(lambda: engine.pool.scheduler.queued_tasks > 4000)
    request.cancel()
    await asyncio.wait([request])
    assert engine.pool.scheduler.queued_tasks == 0


async def test_a_damaged_model_is_refused_by_name(engine, model, tmp_path):
    damaged = write_fake_model(tmp_path / "bitrot", "bitrot")
    (damaged.path / "signature").write_text("rot")
    with pytest.raises(BadArtifact, match="'bitrot' is damaged"):
        await texts(engine, damaged, ["a", "b"])
    assert await texts(engine, model, ["still served"]) == ["STILL SERVED"]


async def test_a_model_replaced_before_it_is_loaded_still_answers(engine, tmp_path):
    old = write_fake_model(tmp_path / "model", "old ")
    write_fake_model(tmp_path / "model", "new:")
    assert await texts(engine, old, ["a"]) == ["new:A"]


async def test_a_command_starts_workers_as_it_needs_them_and_leaves_none(model):
    async with open_engine(PoolSettings(device="cpu", workers=2), load=load_fake, on_demand=True) as engine:
        await texts(engine, model, ["one", "line"])
        assert len(engine.pool.workers) == 1
        await texts(engine, model, [f"line {number}" for number in range(3000)])
        pids = [worker.pid for worker in engine.pool.workers]
    assert len(pids) == 2 and not any(map(psutil.pid_exists, pids))
