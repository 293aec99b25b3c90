import pytest
import torch

from models.neural.budget import CPU_BUDGET

BUDGET = CPU_BUDGET._replace(padded_source_pieces=20)


def test_batches_go_by_length_within_the_budget_and_results_keep_their_order():
    lengths, batches = [9, 2, 30, 3, 10, 2, 4], []

    def work(batch):
        batches.append(batch)
        return [-length for length in batch]

    assert BUDGET.run(work, lengths, lengths, [0.3] * 7) == [-length for length in lengths]
    assert batches == [[2, 2, 3], [4, 9], [10], [30]]


def work_with_room_for(room):
    def work(batch):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return list(batch)

    return work


def test_a_batch_that_runs_out_of_memory_is_split():
    assert BUDGET.run(work_with_room_for(2), range(11), [1] * 11, [0] * 11) == list(range(11))


def test_one_item_that_runs_out_of_memory_fails():
    with pytest.raises(torch.OutOfMemoryError):
        BUDGET.run(work_with_room_for(0), range(3), [1] * 3, [0] * 3)
