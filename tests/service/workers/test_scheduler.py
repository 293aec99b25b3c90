import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.workers.messages import Operation
from service.workers.scheduler import Scheduler, caller

pytestmark = pytest.mark.anyio

GREEDY, BEAM = (Operation(key, [], None, None) for key in ("greedy", "beam"))


def add(scheduler, items, operation=GREEDY, by=None):
    caller.set(by or object())
    return scheduler.add(operation, items, [len(item) for item in items])


def run_next(scheduler, idle_workers=1):
    batch = scheduler.take(idle_workers)
    items = [task.item for task in batch.tasks]
    scheduler.finish(batch, [item.upper() for item in items])
    return items


def document(letter, sentences=50):
    return [f"{letter}{number:03}" for number in range(sentences)]


async def test_requests_share_a_batch_only_with_equal_options():
    scheduler = Scheduler(100, 100)
    add(scheduler, ["a"]), add(scheduler, ["b"], BEAM), add(scheduler, ["c"])
    assert [run_next(scheduler), run_next(scheduler)] == [["a", "c"], ["b"]]


async def test_a_document_is_batched_by_length_and_answered_in_order():
    scheduler = Scheduler(8, 8)
    job = add(scheduler, ["a", "bbbb", "c", "dddd", "e" * 20])
    assert [run_next(scheduler) for _ in range(3)] == [["e" * 20], ["bbbb", "dddd"], ["a", "c"]]
    assert job.future.result() == ["A", "BBBB", "C", "DDDD", "E" * 20]


async def test_idle_workers_share_a_small_job():
    scheduler = Scheduler(1000, 1000)
    add(scheduler, document("a", 9))
    assert [len(run_next(scheduler, idle)) for idle in (3, 2, 1)] == [3, 3, 3]


async def test_a_short_request_goes_before_documents_and_without_them():
    scheduler = Scheduler(16, 16)
    for letter in "abc":
        add(scheduler, document(letter))
    run_next(scheduler)
    add(scheduler, ["short"])
    assert run_next(scheduler) == ["short"]
    assert [run_next(scheduler)[0][0] for _ in range(4)] == list("bcab")


async def test_a_callers_jobs_go_in_order_and_have_one_turn_between_them():
    scheduler = Scheduler(16, 16)
    for letter, by in (("a", "book"), ("b", "book"), ("c", "letter")):
        add(scheduler, document(letter, 8 if by == "book" else 16), by=by)
    assert [run_next(scheduler)[0][0] for _ in range(8)] == list("acacbcbc")


async def test_a_short_batch_is_small_and_holds_no_document_and_no_retry():
    scheduler = Scheduler(16, 8)
    add(scheduler, document("d"))
    assert scheduler.take_short() is None
    for sentence in document("s", 3):
        add(scheduler, [sentence])
    short = scheduler.take_short()
    assert [task.item for task in short.tasks] == ["s000", "s001"] and len(scheduler.take().tasks) == 4
    scheduler.retry_alone(GREEDY, short.tasks[0])
    assert scheduler.take_short() is None


async def test_a_flood_of_short_requests_leaves_a_document_every_other_batch():
    scheduler = Scheduler(16, 16)
    add(scheduler, document("d"))
    turns = ""
    for sentence in document("s", 8):
        add(scheduler, [sentence])
        turns += run_next(scheduler)[0][0]
    assert turns == "dsdsdsds"


async def test_a_sentence_that_is_queued_or_running_is_not_computed_again():
    scheduler = Scheduler(100, 100)
    first, second = add(scheduler, ["a", "a"]), add(scheduler, ["a"])
    batch = scheduler.take()
    third = add(scheduler, ["a"])
    assert len(batch.tasks) == 1 and scheduler.take() is None
    scheduler.finish(batch, ["A"])
    assert [job.future.result() for job in (first, second, third)] == [["A", "A"], ["A"], ["A"]]


async def test_a_short_request_does_not_wait_for_its_sentence_in_a_document():
    scheduler = Scheduler(16, 16)
    long = add(scheduler, document("a"))
    run_next(scheduler)
    short = add(scheduler, ["a049"])
    assert run_next(scheduler) == ["a049"] and short.future.result() == ["A049"]
    while scheduler.queued_tasks:
        assert "a049" not in run_next(scheduler)
    assert long.future.result() == document("A")


async def test_dropping_a_job_keeps_only_what_another_wants():
    scheduler = Scheduler(100, 100)
    dropped, kept = add(scheduler, ["a", "b"]), add(scheduler, ["b"])
    scheduler.drop(dropped)
    assert run_next(scheduler) == ["b"] and kept.future.result() == ["B"]


STEPS = st.one_of(
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=6),
    st.sampled_from(["take", "take", "short", "finish", "retry", "fail", "drop"]),
)


@given(st.lists(STEPS, min_size=20, max_size=60))
def test_any_order_of_events_answers_every_job_rightly_and_leaves_nothing(steps):
    async def play():
        scheduler, jobs, running = Scheduler(4, 2), [], []
        for step in steps:
            if isinstance(step, list):
                jobs.append((add(scheduler, step), step))
            elif step == "take":
                running += filter(None, [scheduler.take(2)])
            elif step == "short":
                running += filter(None, [scheduler.take_short()])
            elif step == "drop" and jobs:
                scheduler.drop(jobs.pop(len(jobs) // 2)[0])
            elif step == "finish" and running:
                batch = running.pop(0)
                scheduler.finish(batch, [task.item.upper() for task in batch.tasks])
            elif step == "retry" and running:
                for task in running.pop().tasks:
                    scheduler.retry_alone(GREEDY, task)
            elif step == "fail" and running:
                tasks = running.pop().tasks
                scheduler.fail(tasks, ValueError({task.item for task in tasks}))
        while batch := running.pop() if running else scheduler.take():
            scheduler.finish(batch, [task.item.upper() for task in batch.tasks])
        for job, items in jobs:
            if error := job.future.exception():
                assert error.args[0] & set(items)
            else:
                assert job.future.result() == [item.upper() for item in items]
        assert (scheduler.queued_tasks, scheduler.queued_cost, scheduler._shared) == (0, 0, {})

    asyncio.run(play())
