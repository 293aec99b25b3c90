"""One batched beam search, for every network, ensemble and device.

`advance` is a pure function of tensors, with fixed shapes and no reads by the host, so a GPU can replay it as a graph.
Dropping finished sentences is a separate step. Histories are never copied: each step leaves a record of its
candidates and their parents, which `backtrack` follows at the end.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from models.neural.decoder import Decoder
from models.neural.network import State
from models.neural.vocabulary import END

MAX_EXTENSIONS = 50  # of one hypothesis; ranking 1,000 pieces for each of 1,000 would cost more than the network


class Beams(NamedTuple):
    state: State  # B * K rows
    previous: Tensor  # [B, K], each hypothesis's last piece
    totals: Tensor  # [B, K], its log-probability; -inf in an empty slot
    origins: Tensor  # [B, K], which of the last step's candidates it is
    wanted: Tensor  # [B], how many more hypotheses must end
    steps_left: Tensor  # [B]
    done: Tensor  # [B], once either of those is used up


class Record(NamedTuple):
    """A step's 2K best candidates: twice the beam, so that K go on even if K end. Each is [B, 2K], best first."""

    totals: Tensor
    pieces: Tensor
    parents: Tensor  # which of the step before's candidates each extends


class Stretch(NamedTuple):
    """Consecutive steps over the same sentences."""

    sentences: Tensor  # [B], their places in the batch
    records: Record  # each [steps, B, 2K]


class Path(NamedTuple):
    pieces: list[int]  # without END
    score: float  # the mean log-probability of a piece, END included, as the search saw it
    ended: bool  # False if the length bound cut it short


def begin(state: State, first_piece: int, beam_size: int, max_lengths: Tensor) -> Beams:
    device, shape = max_lengths.device, (len(max_lengths), beam_size)
    totals = torch.full(shape, -math.inf, device=device)
    totals[:, 0] = 0  # one live copy of the empty prefix
    return Beams(
        state=state.select(torch.arange(math.prod(shape), device=device) // beam_size),
        previous=torch.full(shape, first_piece, device=device),
        totals=totals,
        origins=torch.zeros(shape, dtype=torch.int64, device=device),
        wanted=torch.full_like(max_lengths, beam_size),
        steps_left=max_lengths,
        done=max_lengths <= 0,
    )


def prune(beams: Beams, log_probs: Tensor, pieces: Tensor) -> tuple[Beams, Record, Tensor]:
    """Top-k over the extensions [N, count]. Gives the new beams, still with the old state, and their rows in it."""
    sentences, beam_size = beams.totals.shape
    totals, chosen = (beams.totals.view(-1, 1) + log_probs).view(sentences, -1).topk(2 * beam_size)  # [B, 2K]
    pieces, slots = pieces.view(sentences, -1).gather(1, chosen), chosen // pieces.shape[1]
    record = Record(totals, pieces, beams.origins.gather(1, slots))

    ends = pieces == END
    wanted, steps_left = beams.wanted - (ends & (totals > -math.inf))[:, :beam_size].sum(1), beams.steps_left - 1
    totals, origins = totals.masked_fill(ends, -math.inf).topk(beam_size)  # [B, K]
    rows = slots.gather(1, origins) + torch.arange(0, sentences * beam_size, beam_size, device=slots.device)[:, None]
    done = torch.minimum(wanted, steps_left) <= 0
    return (
        Beams(beams.state, pieces.gather(1, origins), totals, origins, wanted, steps_left, done),
        record,
        rows.view(-1),
    )


Prune = Callable[[Beams, Tensor, Tensor], tuple[Beams, Record, Tensor]]


def advance(decoder: Decoder, beams: Beams, prune: Prune = prune) -> tuple[Beams, Record]:
    """One step. A sentence that is done keeps its rows, and `backtrack` ignores what they find."""
    beam_size = beams.totals.shape[1]
    hidden, state = decoder.step(beams.previous.view(-1), beams.state)
    beams, record, rows = prune(beams, *decoder.best(hidden, min(beam_size + 1, MAX_EXTENSIONS)))  # one may be END
    return Beams(state.reorder(rows) if beam_size > 1 else state, *beams[1:]), record


def drop_finished(beams: Beams) -> tuple[Beams, Tensor]:
    """The beams that go on, and their places among those given."""
    kept, beam_size = (~beams.done).nonzero()[:, 0], beams.totals.shape[1]
    rows = kept[:, None] * beam_size + torch.arange(beam_size, device=kept.device)
    return Beams(beams.state.select(rows.view(-1)), *(part[kept] for part in beams[1:])), kept


def run_eagerly(decoder: Decoder, beams: Beams, prune: Prune = prune) -> Iterator[Stretch]:
    """Step until all are done, dropping each sentence as it finishes."""
    sentences = torch.arange(len(beams.totals))
    while True:
        records = []
        while not any(beams.done.tolist()):
            beams, record = advance(decoder, beams, prune)
            records.append(record)
        yield Stretch(sentences, Record(*map(torch.stack, zip(*records, strict=True))))
        if all(beams.done.tolist()):
            return
        beams, kept = drop_finished(beams)
        sentences = sentences[kept.cpu()]


Runner = Callable[[Decoder, Beams], Iterator[Stretch]]


def beam_search(
    decoder: Decoder,
    start: State,
    first_piece: int,
    *,
    beam_size: int,
    max_lengths: Sequence[int],
    n_best: int = 1,
    run: Runner = run_eagerly,
) -> list[list[Path]]:
    """Up to `n_best` paths from each row of `start`, best first, of at most `max_lengths` pieces with END."""
    limits = torch.tensor(max_lengths, device=start.rows.owner.device)
    stretches = list(run(decoder, begin(start, first_piece, beam_size, limits)))
    return backtrack(stretches, np.array(max_lengths), n_best)


def backtrack(stretches: Sequence[Stretch], max_lengths: NDArray[np.int64], n_best: int) -> list[list[Path]]:
    totals, pieces, parents = _join(stretches, len(max_lengths))  # each [B, L, 2K]
    beam_size, lengths = totals.shape[2] // 2, np.arange(1, totals.shape[1] + 1)[:, None]  # [L, 1]
    in_beam = (totals > -math.inf) & (np.arange(2 * beam_size) < beam_size) & (lengths <= max_lengths[:, None, None])
    ended = in_beam & (pieces == END)
    ended &= (ended.sum(2).cumsum(1) - ended.sum(2) < beam_size)[:, :, None]  # not after the sentence was done
    cut_short = in_beam & (lengths == max_lengths[:, None, None]) & ~ended.any((1, 2), keepdims=True)

    sentence, last_step, candidate = np.nonzero(ended | cut_short)  # each [paths]
    scores = totals[sentence, last_step, candidate] / (last_step + 1)
    order = np.lexsort((-scores, sentence))
    order = order[np.arange(len(order)) - np.searchsorted(sentence, sentence) < n_best]
    sentence, last_step, candidate, scores = sentence[order], last_step[order], candidate[order], scores[order]

    has_end, outputs = ended[sentence, last_step, candidate], np.empty((len(order), len(lengths)), np.int64)
    for step in reversed(range(len(lengths))):
        outputs[:, step] = pieces[sentence, step, candidate]
        candidate = np.where(step <= last_step, parents[sentence, step, candidate], candidate)

    paths: list[list[Path]] = [[] for _ in max_lengths]
    columns = sentence, outputs, last_step + 1 - has_end, scores, has_end
    for index, output, length, score, is_whole in zip(*(column.tolist() for column in columns), strict=True):
        paths[index].append(Path(output[:length], score, is_whole))
    return paths


def _join(
    stretches: Sequence[Stretch], sentences: int
) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
    """The records of all steps, on the host, with every sentence back in its place."""
    shape = sentences, sum(len(records.totals) for _, records in stretches), stretches[0].records.totals.shape[2]
    joined, start = (np.full(shape, -math.inf), np.zeros(shape, np.int64), np.zeros(shape, np.int64)), 0
    for places, records in stretches:
        stop = start + len(records.totals)
        for whole, part in zip(joined, records, strict=True):
            whole[places.numpy(), start:stop] = part.cpu().numpy().swapaxes(0, 1)
        start = stop
    return joined
