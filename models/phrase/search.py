"""Stack decoding (Koehn, 2004), with the stacks filled best first, as in cube pruning (Huang and Chiang, 2007).

Stack k holds hypotheses that have translated k source words. Every way of reaching it from an earlier stack is
queued under a cheap estimate, and only the most promising are scored by the language model. Those that no later
feature could tell apart are recombined, and the best of the rest are kept.

The result is a lattice. An arc is a hypothesis: one option, appended to an earlier hypothesis. A node is a chain of
recombined arcs, best first, and goes by the number of its best.
"""

import heapq
from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Longs, Records
from models.compiling import kernel, leaf, subroutine
from models.phrase.coverage import Future, cover, estimate_future, future_score, span_bits
from models.phrase.features import DISCONTINUOUS, DISTORTION, LM, MONOTONE, ORIENTATIONS, SWAP
from models.phrase.language_model import BEGIN, END, LanguageModel, advance, advance_over
from models.phrase.options import Options
from models.phrase.sequences import EMPTY_HASH, extend_hash

START = 0  # the empty hypothesis
NO_RIVAL = 0

ARC = np.dtype(
    [
        ("previous", np.int64),
        ("option", np.int32),
        ("rival", np.int64),  # the next best arc into the same node
        ("lm_state", np.int32),
        ("gap", np.int64),
        ("ahead", np.int64),
        ("lm_score", np.float64),  # of this phrase, unweighted
        ("score", np.float64),  # of the best derivation that ends with this arc
    ]
)

Extension = tuple[float, int, int]  # minus its estimate, since heaps yield the least; a hypothesis; an option


class Limits(NamedTuple):
    distortion: int
    stack_size: int
    extensions: int  # scored in full for each stack
    keep_rivals: bool  # only n-best lists need them


class Problem(NamedTuple):
    options: Options
    future: Future
    lm: LanguageModel
    weights: Doubles
    limits: Limits


class Lattice(NamedTuple):
    arcs: Records
    final: int  # the node of all complete translations


@kernel
def search(options: Options, lm: LanguageModel, weights: Doubles, limits: Limits) -> Lattice:
    """The sentence has at least one word."""
    problem = Problem(options, estimate_future(options, limits.distortion), lm, weights, limits)
    size = len(options.ranges)
    arcs = np.zeros(1 + size * (limits.extensions if limits.keep_rivals else limits.stack_size), ARC)
    arcs[START].lm_state = BEGIN
    stacks = np.zeros((size + 1, 2), np.int64)  # the range of arcs that are each stack's nodes
    stacks[0, 1] = used = 1
    scored, promise = np.zeros(limits.extensions, ARC), np.zeros(limits.extensions, np.float64)
    for covered in range(1, size + 1):
        queue = _queue_extensions(problem, arcs, stacks, covered)
        count = _score_best(problem, arcs, queue, scored, promise)
        stacks[covered, 0] = used
        stacks[covered, 1], used = _recombine(problem, scored, np.argsort(-promise[:count]), arcs, used)
    return Lattice(arcs, stacks[size, 0])


@subroutine
def _queue_extensions(problem: Problem, arcs: Records, stacks: Longs, covered: int) -> list[Extension]:
    """For each earlier hypothesis, and each span that would bring it to this stack, that span's best option."""
    ranges, limit = problem.options.ranges, problem.limits.distortion
    queue = []
    for length in range(1, min(ranges.shape[1], covered) + 1):
        for node in range(stacks[covered - length, 0], stacks[covered - length, 1]):
            gap, ahead, last_end = arcs[node].gap, arcs[node].ahead, problem.options.records[arcs[node].option].end
            # A phrase may leave a gap behind only if the jump back to it would be within the limit too.
            for start in range(gap, min(gap + max(limit - length, 0), len(ranges) - length) + 1):
                option = ranges[start, length - 1, 0]
                has_options = option < ranges[start, length - 1, 1]
                if has_options and abs(start - last_end) <= limit and not ahead & span_bits(gap, start, start + length):
                    queue.append((-_estimate(problem, arcs, node, option), node, option))
    heapq.heapify(queue)
    return queue


@subroutine
def _score_best(problem: Problem, arcs: Records, queue: list[Extension], scored: Records, promise: Doubles) -> int:
    """Score extensions, the most promising first. Each gives its place in the queue to its span's next option."""
    count, options = 0, problem.options
    while len(queue) and count < len(scored):
        _, node, option = queue[0]
        promise[count] = _extend(problem, arcs, node, option, scored, count)
        count += 1
        start, end = options.records[option].start, options.records[option].end
        if option + 1 < options.ranges[start, end - start - 1, 1]:
            heapq.heapreplace(queue, (-_estimate(problem, arcs, node, option + 1), node, option + 1))
        else:
            heapq.heappop(queue)
    return count


@subroutine
def _recombine(problem: Problem, scored: Records, best_first: Longs, arcs: Records, used: int) -> tuple[int, int]:
    """Append a stack's nodes to `arcs`, and then their rivals. Returns where each of the two ends."""
    worst_arcs = {EMPTY_HASH: START}  # of each node so far, by signature; the entry gives numba the types
    recombined = []
    for index in best_first:
        signature = _signature(problem, scored, index)
        if signature in worst_arcs:
            recombined.append((index, signature))
        elif len(worst_arcs) <= problem.limits.stack_size:
            arcs[used], worst_arcs[signature] = scored[index], used
            used += 1
    nodes_end = used
    if problem.limits.keep_rivals:
        for index, signature in recombined:
            arcs[worst_arcs[signature]].rival = used
            arcs[used], worst_arcs[signature] = scored[index], used
            used += 1
    return nodes_end, used


@leaf
def _estimate(problem: Problem, arcs: Records, node: int, option: int) -> float:
    before, phrase = arcs[node], problem.options.records[option]
    gap, ahead = cover(before.gap, before.ahead, phrase.start, phrase.end)
    so_far: float = before.score + _jump_score(problem, before.option, option) + phrase.estimate
    return so_far + _outlook(problem, gap, ahead, phrase.end)


@leaf
def _extend(problem: Problem, arcs: Records, node: int, option: int, scored: Records, index: int) -> float:
    """Write the new hypothesis to scored[index], and return its score plus its outlook."""
    before, phrase, after = arcs[node], problem.options.records[option], scored[index]
    after.previous, after.option = node, option
    after.gap, after.ahead = cover(before.gap, before.ahead, phrase.start, phrase.end)
    words, offsets = problem.options.targets
    state, lm_score = advance_over(problem.lm, before.lm_state, words[offsets[option] : offsets[option + 1]])
    if after.gap == len(problem.options.ranges):
        lm_score += advance(problem.lm, state, END)[1]
    after.lm_state, after.lm_score = state, lm_score
    step = _jump_score(problem, before.option, option) + phrase.score + problem.weights[LM] * lm_score
    score: float = before.score + step
    after.score = score
    return score + _outlook(problem, after.gap, after.ahead, phrase.end)


@leaf
def _outlook(problem: Problem, gap: int, ahead: int, end: int) -> float:
    """The future score, with the jump to the first gap, which must come sooner or later (Moore and Quirk, 2007)."""
    if gap == len(problem.options.ranges):
        return 0.0
    jump: float = problem.weights[DISTORTION] * abs(end - gap)
    return future_score(problem.future, gap, ahead) - jump


@leaf
def _jump_score(problem: Problem, last: int, option: int) -> float:
    """Distortion and lexicalised reordering, of which each of the two phrases has its own opinion."""
    records, reordering = problem.options.records, problem.options.reordering
    turn = orientation(records, last, option)
    distortion: float = problem.weights[DISTORTION] * abs(records[option].start - records[last].end)
    opinions: float = reordering[option, turn] + reordering[last, ORIENTATIONS + turn]
    return opinions - distortion


@leaf
def orientation(options: Records, last: int, option: int) -> int:
    if options[option].start == options[last].end:
        return MONOTONE
    return SWAP if options[option].end == options[last].start else DISCONTINUOUS


@leaf
def _signature(problem: Problem, arcs: Records, index: int) -> int:
    """A hash of all that the rest of the derivation can depend on."""
    arc, phrase = arcs[index], problem.options.records[arcs[index].option]
    if arc.gap == len(problem.options.ranges):
        return 0
    swap_point = phrase.start if phrase.start > arc.gap else 0  # with no gap behind the phrase, no swap can follow
    signature = extend_hash(extend_hash(EMPTY_HASH, arc.ahead), arc.gap << 32 | phrase.end)
    return extend_hash(extend_hash(signature, swap_point << 32 | phrase.reordering_row), arc.lm_state)
