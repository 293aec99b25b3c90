"""The search's top-k, fused. For one sentence, PyTorch's twenty small operations would take a seventh of a step."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from models.compiling import compile_and_keep
from models.neural.int8.arrays import as_array, as_tensor
from models.neural.int8.format import Floats, Indices
from models.neural.search import Beams, Record
from models.neural.vocabulary import END


def prune(beams: Beams, log_probs: Tensor, pieces: Tensor) -> tuple[Beams, Record, Tensor]:
    rows, *results = map(as_tensor, _prune(*map(as_array, (log_probs, pieces, *beams[2:-1]))))
    return Beams(beams.state, *results[3:]), Record(*results[:3]), rows


@compile_and_keep  # not a `kernel`, as empty slots are -inf
def _prune(
    log_probs: Floats, pieces: Indices, totals: Floats, origins: Indices, wanted: Indices, steps_left: Indices
) -> tuple[NDArray[np.generic], ...]:
    """Each hypothesis's extensions come best first, so a sentence's best are a merge of K sorted lists."""
    sentences, beam_size = totals.shape
    best_totals = np.empty((sentences, 2 * beam_size), totals.dtype)
    best_pieces, parents = np.empty(best_totals.shape, np.int64), np.empty(best_totals.shape, np.int64)
    previous, new_totals, new_origins = np.empty_like(origins), np.empty_like(totals), np.empty_like(origins)
    rows, wanted, steps_left = np.empty(totals.size, np.int64), wanted.copy(), steps_left.copy()
    done = np.empty(sentences, np.bool_)
    for b in range(sentences):
        taken, kept, first_row = np.zeros(beam_size, np.int64), 0, b * beam_size
        for rank in range(2 * beam_size):
            slot, total = -1, totals[b, 0]
            for k in range(beam_size):
                if taken[k] < pieces.shape[1] and (
                    slot < 0 or totals[b, k] + log_probs[first_row + k, taken[k]] > total
                ):
                    slot, total = k, totals[b, k] + log_probs[first_row + k, taken[k]]
            piece = pieces[first_row + slot, taken[slot]]
            taken[slot] += 1
            best_totals[b, rank], best_pieces[b, rank], parents[b, rank] = total, piece, origins[b, slot]
            if piece == END:
                wanted[b] -= rank < beam_size and total > -np.inf
            elif kept < beam_size:
                previous[b, kept], new_totals[b, kept], new_origins[b, kept] = piece, total, rank
                rows[first_row + kept] = first_row + slot
                kept += 1
        steps_left[b] -= 1
        done[b] = min(wanted[b], steps_left[b]) <= 0
    return rows, best_totals, best_pieces, parents, previous, new_totals, new_origins, wanted, steps_left, done
