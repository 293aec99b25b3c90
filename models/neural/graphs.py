"""The search at fixed shapes, so that a GPU can replay its steps as CUDA graphs.

A step is some seventy small kernels, and launching them one by one takes longer than running them. A graph launches
several steps at once, but only on the very buffers that it was recorded with. So batches are padded to a few sizes,
each size has its own buffers and graph, and the host looks at `done` only between replays.
"""

from collections.abc import Callable, Iterator
from weakref import WeakSet

import torch
import torch.nn.functional as F
from torch import Tensor

from models.neural.batch import Layout
from models.neural.decoder import Decoder
from models.neural.layers import Memory
from models.neural.network import State
from models.neural.search import Beams, Record, Stretch, advance

STEPS_PER_REPLAY = 4
SMALL_BATCH = 16  # below this, a step takes no less time for having fewer rows
GRAPHS_KEPT = 128

Steps = Callable[[], Record]


def bucket(size: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12, 16, 24...: at most a third of it is padding."""
    grain = 1 << max(0, (size - 1).bit_length() - 2)
    return size + -size % grain


class FixedSteps:
    """A few steps of `advance` that leave their result in the buffers that they started from."""

    def __init__(self, decoder: Decoder, beams: Beams) -> None:
        self.decoder, self.beams = decoder, beams

    def __call__(self) -> Record:
        beams, records = self.beams, []
        for _ in range(STEPS_PER_REPLAY):
            beams, record = advance(self.decoder, beams)
            records.append(record)
        _copy(_changing(beams), _changing(self.beams))
        return Record(*map(torch.stack, zip(*records, strict=True)))  # each [steps, B, 2K]

    def load(self, beams: Beams) -> None:
        _copy(_changing(beams), _changing(self.beams))
        for memory, buffers in zip(beams.state.memories, self.beams.state.memories, strict=True):
            _copy(list(memory), list(buffers))


class CudaGraphRecorder:
    """Its graphs share their scratch memory, which is safe because they replay in turn and their results are copied."""

    def __init__(self, device: str) -> None:
        self._stream = torch.cuda.Stream(device)
        self._graphs: WeakSet[torch.cuda.CUDAGraph] = WeakSet()

    def __call__(self, steps: Steps) -> Steps:
        """Runs `steps` once on the way, which spoils their buffers."""
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            steps()  # libraries set up workspaces, and layouts count their rows: neither may happen while recording
        torch.cuda.current_stream().wait_stream(self._stream)
        graph, sibling = torch.cuda.CUDAGraph(), next(iter(self._graphs), None)
        with torch.cuda.graph(graph, pool=sibling.pool() if sibling else None, stream=self._stream):
            records = steps()
        self._graphs.add(graph)

        def replay() -> Record:
            graph.replay()
            return Record(*(part.clone() for part in records))

        return replay


class FixedShapeRunner:
    """A `Runner` for one decoder. `record` turns steps into what replays them."""

    def __init__(self, record: Callable[[Steps], Steps]) -> None:
        self._record = record
        self.recorded: dict[tuple[int, ...], tuple[FixedSteps, Steps]] = {}

    def __call__(self, decoder: Decoder, beams: Beams) -> Iterator[Stretch]:
        sentences = places = torch.arange(len(beams.totals))  # in the batch, and in `beams`
        while len(places):
            beams, records, places = self._run_until_half_are_done(decoder, beams, places)
            yield Stretch(sentences, records)
            sentences = sentences[places]

    def _run_until_half_are_done(self, decoder: Decoder, beams: Beams, places: Tensor) -> tuple[Beams, Record, Tensor]:
        (steps, replay), count, records = self._prepare(decoder, beams, places), len(places), []
        while len(places) > (count // 2 if count > SMALL_BATCH else 0):
            records.append(replay())
            places = (~steps.beams.done)[:count].cpu().nonzero()[:, 0]  # the one wait for the device
        return steps.beams, Record(*(torch.cat(parts)[:, :count] for parts in zip(*records, strict=True))), places

    def _prepare(self, decoder: Decoder, beams: Beams, places: Tensor) -> tuple[FixedSteps, Steps]:
        padded = _padded(beams, places)
        shape = (*padded.totals.shape, *(memory.keys.shape[1] for memory in padded.state.memories))
        if shape not in self.recorded:
            if len(self.recorded) >= GRAPHS_KEPT:
                self.recorded.clear()  # all or none: with one graph goes the cuBLAS workspace that the others use
            steps = FixedSteps(decoder, _padded(beams, places))
            self.recorded[shape] = steps, self._record(steps)
        steps, replay = self.recorded[shape]
        steps.load(padded)
        return steps, replay


def _padded(beams: Beams, places: Tensor) -> Beams:
    """A copy of the sentences at `places`, filled up to a bucket with repeats of the first."""
    device, size, beam_size = beams.totals.device, bucket(len(places)), beams.totals.shape[1]
    places = F.pad(places, (0, size - len(places)), value=int(places[0])).to(device)
    rows = (places[:, None] * beam_size + torch.arange(beam_size, device=device)).view(-1)
    memories = []
    for keys, values, is_real in beams.state.memories:
        extra = bucket(max(keys.shape[1], 32)) - keys.shape[1]
        wider = (0, 0, 0, extra)
        memories.append(
            Memory(F.pad(keys[places], wider), F.pad(values[places], wider), F.pad(is_real[places], wider[2:]))
        )
    layout = Layout(torch.arange(size * beam_size, device=device) // beam_size, size)
    state = State(tuple(memories), beams.state.reorder(rows).recurrent, layout)
    return Beams(state, *(part[places] for part in beams[1:]))


def _changing(beams: Beams) -> list[Tensor]:
    return [*beams.state.recurrent, *beams[1:]]


def _copy(sources: list[Tensor], buffers: list[Tensor]) -> None:
    for source, buffer in zip(sources, buffers, strict=True):
        buffer.copy_(source)
