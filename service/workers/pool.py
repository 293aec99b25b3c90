"""Feeds the scheduler's batches to worker processes, and replaces the workers that die or hang."""

import asyncio
import dataclasses
import logging
import math
import time
from collections.abc import Sequence
from typing import Any

from service import metrics
from service.errors import WorkerLost
from service.settings import PoolSettings
from service.workers.messages import Done, Failed, Loading, Operation, Ready, Reply, Setup
from service.workers.scheduler import Batch, Scheduler
from service.workers.worker import Slot, Worker

_ATTEMPTS = 3  # an innocent item may share a batch with a bad one, and then meet a worker that is being killed
_LONGEST_RESTART_PAUSE_SECONDS = 10.0

logger = logging.getLogger("passeur.pool")
logger.addHandler(logging.NullHandler())  # a command reports the error itself


class Pool:
    """One worker for each of `setups`. With `on_demand`, those after the first start only when work piles up."""

    def __init__(self, setups: Sequence[Setup], batch_cost: int, settings: PoolSettings, on_demand: bool) -> None:
        self.scheduler = Scheduler(batch_cost, short_cost=-(-batch_cost // 3))
        self.workers: set[Worker] = set()
        self._settings = settings
        self._idle: list[Worker] = []  # the last to finish is the next to work: it has the model and warm caches
        self._unstarted = list(setups)
        self._tenders: list[asyncio.Task[None]] = []
        self._start(1 if on_demand else len(setups))
        self._first_workers = list(self.workers)
        self._watchdog = asyncio.create_task(self._kill_hung_workers())
        metrics.QUEUE_DEPTH.set_function(lambda: self.scheduler.queued_tasks)
        metrics.WORKERS.set_function(lambda: sum(worker.started for worker in self.workers))

    @property
    def ready(self) -> bool:
        warming_up = any(worker in self.workers and not worker.started for worker in self._first_workers)
        return not warming_up and any(worker.started for worker in self.workers)

    async def run(self, operation: Operation, items: Sequence[object], costs: Sequence[int]) -> list[Any]:
        """One result for each item. If the caller is cancelled, the items leave the queue."""
        if not items:
            return []
        job = self.scheduler.add(operation, items, costs)
        self._dispatch()
        if self._unstarted:
            busy = sum(worker.main.batch is not None for worker in self.workers)
            self._start(busy + math.ceil(self.scheduler.queued_cost / self.scheduler.batch_cost) - len(self._tenders))
        try:
            return await job.future
        finally:
            self.scheduler.drop(job)

    async def close(self) -> None:
        for task in (self._watchdog, *self._tenders):
            task.cancel()
        await asyncio.wait([self._watchdog, *self._tenders])
        await asyncio.gather(*(worker.end() for worker in self.workers))

    def _start(self, count: int) -> None:
        for _ in range(min(count, len(self._unstarted))):
            setup = self._unstarted.pop(0)
            self._tenders.append(asyncio.create_task(self._tend(self._spawn(setup), setup)))

    def _spawn(self, setup: Setup) -> Worker:
        self.workers.add(worker := Worker(setup))
        return worker

    def _dispatch(self) -> None:
        while self._idle and (batch := self.scheduler.take(len(self._idle))):
            if self._send(batch, self._idle[-1].main):
                self._idle.pop()
        for worker in self.workers:
            while worker.has_room_on_the_side and (batch := self.scheduler.take_short()):
                self._send(batch, worker.side)

    def _send(self, batch: Batch, slot: Slot) -> bool:
        try:
            slot.send(batch)
        except Exception as error:  # the items cannot be pickled
            self.scheduler.fail(batch.tasks, error)
            return False
        metrics.QUEUE_WAIT.observe(time.monotonic() - batch.tasks[0].queued_at)
        metrics.BATCH_FILL.observe(sum(task.cost for task in batch.tasks) / self.scheduler.batch_cost)
        return True

    async def _tend(self, worker: Worker, setup: Setup) -> None:
        """Keep one place in the pool filled."""
        failed_starts = 0
        while True:
            await asyncio.gather(*(self._listen(worker, slot) for slot in worker.slots))
            await self._retire(worker)
            failed_starts = 0 if worker.started else failed_starts + 1
            if failed_starts:
                setup = dataclasses.replace(setup, preload=())  # in case it is a model that kills it
                if failed_starts >= _ATTEMPTS and not any(other.started for other in self.workers):
                    self._fail_queue(WorkerLost("the workers cannot start; the log says why"))
                await asyncio.sleep(min(0.05 * 2 ** min(failed_starts, 10), _LONGEST_RESTART_PAUSE_SECONDS))
            worker = await self._respawn(setup)

    async def _listen(self, worker: Worker, slot: Slot) -> None:
        try:
            async for reply in slot.replies():
                self._receive(reply, worker, slot)
        except Exception:  # whatever it was, the worker's batches must not wait for ever
            logger.exception("cannot read a worker's reply")
        worker.kill()  # which ends its other slot too

    def _receive(self, reply: Reply, worker: Worker, slot: Slot) -> None:
        match reply, slot.batch:
            case Loading(), _:
                metrics.MODEL_LOADS.inc()
                return
            case Ready(), Batch():
                return
            case Ready(problems), None:
                worker.started = True
                fields = {"pid": worker.pid, **({"not_preloaded": problems} if problems else {})}
                logger.log(logging.WARNING if problems else logging.INFO, "a worker is ready", extra={"fields": fields})
            case Done(results), Batch() as batch:
                self.scheduler.finish(batch, results)
            case Failed(by_an_item=True), Batch(operation, tasks) if len(tasks) > 1:
                for task in tasks:
                    self.scheduler.retry_alone(operation, task)
            case Failed(error), Batch(_, tasks):
                self.scheduler.fail(tasks, error)
        slot.batch = None
        if slot is worker.main:
            self._idle.append(worker)
        self._dispatch()

    async def _retire(self, worker: Worker) -> None:
        self.workers.remove(worker)
        if worker in self._idle:
            self._idle.remove(worker)
        for batch in filter(None, (slot.batch for slot in worker.slots)):
            for task in batch.tasks:
                task.workers_lost += 1
                if task.workers_lost < _ATTEMPTS:
                    self.scheduler.retry_alone(batch.operation, task)
                else:
                    self.scheduler.fail([task], WorkerLost(f"this input killed or hung a worker {_ATTEMPTS} times"))
        self._dispatch()
        metrics.WORKER_RESTARTS.inc()
        logger.warning("replacing a worker", extra={"fields": {"pid": worker.pid, "exit_status": await worker.end()}})

    async def _respawn(self, setup: Setup) -> Worker:
        while True:
            try:
                return self._spawn(setup)
            except OSError:  # out of memory or of file descriptors, which may pass
                logger.exception("cannot start a worker")
                await asyncio.sleep(_LONGEST_RESTART_PAUSE_SECONDS)

    def _fail_queue(self, error: Exception) -> None:
        while batch := self.scheduler.take():
            self.scheduler.fail(batch.tasks, error)

    async def _kill_hung_workers(self) -> None:
        interval = min(self._settings.stall_seconds, self._settings.batch_timeout_seconds) / 5
        while True:
            await asyncio.sleep(interval)
            for worker in self.workers:
                if worker.seems_hung(interval, self._settings):
                    logger.warning("killing a hung worker", extra={"fields": {"pid": worker.pid}})
                    worker.kill()
