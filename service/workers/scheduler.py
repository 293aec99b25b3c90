"""Which items go into the next batch. It knows costs and turns, and neither processes nor tensors.

Jobs whose items can share a batch queue in one lane, and long jobs in a lane apart from short ones. The lane that
has waited longest goes next, and within a lane callers take turns. So no request waits for a whole document, and a
flood of short requests leaves a document every other batch. One caller's jobs go in order, so that it can check and
send the first part of a document while the workers are in the next.
"""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cachetools import LRUCache

from service.workers.messages import Operation

_LANES_REMEMBERED = 1024

caller: ContextVar[object] = ContextVar("caller", default=None)  # each request is one, and so is a whole command


@dataclass(eq=False, slots=True)
class Task:
    """One item to compute, for all the jobs that want it."""

    item: object
    cost: int
    key: tuple[str, str] | None  # None if it is not to be shared
    jobs: set["Job"] = field(default_factory=set)
    queued: bool = False
    queued_at: float = 0.0
    workers_lost: int = 0
    result: object = None


class LaneKey(NamedTuple):
    operation: str
    long_jobs: bool


@dataclass(eq=False, slots=True)
class Job:
    operation: Operation
    lane: LaneKey
    future: "asyncio.Future[list[Any]]"
    caller: object = field(default_factory=caller.get)
    tasks: list[Task] = field(default_factory=list)  # one for each item, in order
    queue: deque[Task] = field(default_factory=deque)  # costliest first; may hold some that another job has started
    unfinished: int = 0


class Batch(NamedTuple):
    operation: Operation
    tasks: list[Task]
    is_long: bool = False


class Scheduler:
    """A job is short if it costs at most `short_cost`, and a batch of short jobs costs no more than that."""

    def __init__(self, batch_cost: int, short_cost: int) -> None:
        self.batch_cost = batch_cost
        self.short_cost = short_cost
        self.queued_tasks = 0
        self.queued_cost = 0
        self._lanes: dict[LaneKey, dict[Job, None]] = {}  # a dict of jobs is a queue that any of them can leave
        self._last_turn: LRUCache[LaneKey, int] = LRUCache(_LANES_REMEMBERED)
        self._turns = itertools.count(1)
        self._shared: dict[tuple[str, str], Task] = {}
        self._retries: deque[Batch] = deque()

    def add(self, operation: Operation, items: Sequence[object], costs: Sequence[int]) -> Job:
        """Queue some items. A sentence that is already queued or running is not computed again."""
        lane = LaneKey(operation.key, sum(costs) > self.short_cost)
        job = Job(operation, lane, asyncio.get_running_loop().create_future())
        distinct = []
        for item, cost in zip(items, costs, strict=True):
            task = self._task_for(operation, item, cost)
            job.tasks.append(task)
            if job not in task.jobs:
                task.jobs.add(job)
                distinct.append(task)
        job.unfinished = len(distinct)
        job.queue.extend(sorted(distinct, key=lambda task: -task.cost))
        self._lanes.setdefault(lane, {})[job] = None
        return job

    def take(self, idle_workers: int = 1) -> Batch | None:
        """The next batch, which leaves the other idle workers their share."""
        while self._retries:
            if (retry := self._retries.popleft()).tasks[0].jobs:
                self._dequeue(retry.tasks[0])
                return retry
        return self._take_from(list(self._lanes), share=-(-self.queued_cost // idle_workers))

    def take_short(self) -> Batch | None:
        """The next batch of short jobs. It is never a retry, which must run alone."""
        if self._retries:
            return None
        return self._take_from([lane for lane in self._lanes if not lane.long_jobs], share=self.short_cost)

    def finish(self, batch: Batch, results: Sequence[object]) -> None:
        for task, result in zip(batch.tasks, results, strict=True):
            task.result = result
            for job in task.jobs:
                job.unfinished -= 1
                if not job.unfinished and not job.future.done():
                    job.future.set_result([task.result for task in job.tasks])
            task.jobs.clear()
            self._forget(task)

    def fail(self, tasks: Sequence[Task], error: Exception) -> None:
        for task in tasks:
            for job in list(task.jobs):
                if not job.future.done():
                    job.future.set_exception(error)
                self.drop(job)
            self._forget(task)

    def retry_alone(self, operation: Operation, task: Task) -> None:
        """Each in a batch of its own, so that the item at fault takes no other with it."""
        if task.jobs:
            self._enqueue(task)
            self._retries.append(Batch(operation, [task]))  # taken before any lane, which then skips it
        else:
            self._forget(task)

    def drop(self, job: Job) -> None:
        """Forget a job, and its queued tasks unless another job wants them."""
        self._leave_lane(job)
        for task in job.tasks:
            task.jobs.discard(job)
            if task.queued and not task.jobs:
                self._dequeue(task)
                self._forget(task)

    def _task_for(self, operation: Operation, item: object, cost: int) -> Task:
        key = (operation.key, item) if isinstance(item, str) else None
        if key in self._shared:
            return self._shared[key]
        task = Task(item, cost, key)
        self._enqueue(task)
        if key:
            self._shared[key] = task
        return task

    def _take_from(self, lanes: list[LaneKey], share: int) -> Batch | None:
        for lane in sorted(lanes, key=lambda lane: self._last_turn.get(lane, 0)):
            operation = next(iter(self._lanes[lane])).operation
            if tasks := self._fill(lane, min(share, self.batch_cost if lane.long_jobs else self.short_cost)):
                self._last_turn[lane] = next(self._turns)
                return Batch(operation, tasks, lane.long_jobs)
        return None

    def _fill(self, lane: LaneKey, budget: int) -> list[Task]:
        tasks: list[Task] = []
        last_served = None
        while jobs := self._lanes.get(lane):
            job = next(iter(jobs))
            while job.queue:
                task = job.queue[0]
                if task.queued:
                    if tasks and task.cost > budget:
                        if job.caller is last_served:
                            _send_to_the_back(job.caller, jobs)
                        return tasks
                    self._dequeue(task)
                    tasks.append(task)
                    budget -= task.cost
                    last_served = job.caller
                job.queue.popleft()
            self._leave_lane(job)
        return tasks

    def _leave_lane(self, job: Job) -> None:
        if jobs := self._lanes.get(job.lane):
            jobs.pop(job, None)
            if not jobs:
                del self._lanes[job.lane]

    def _enqueue(self, task: Task) -> None:
        task.queued, task.queued_at = True, time.monotonic()
        self.queued_tasks += 1
        self.queued_cost += task.cost

    def _dequeue(self, task: Task) -> None:
        task.queued = False
        self.queued_tasks -= 1
        self.queued_cost -= task.cost

    def _forget(self, task: Task) -> None:
        if task.key and self._shared.get(task.key) is task:
            del self._shared[task.key]


def _send_to_the_back(whose: object, jobs: dict[Job, None]) -> None:
    for job in [job for job in jobs if job.caller is whose]:
        jobs[job] = jobs.pop(job)
