"""How likely each link of one sentence pair is, in one direction.

J observed words are each explained by one of I hidden words, or by none. `emissions` [J, I] holds
t(observed | hidden), and `unlinked` [J] the weight of explaining a word by none.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Doubles, Floats
from models.compiling import subroutine, vectorised
from training.vectors import add_scaled, dot, scale, total

MAX_WORDS = 100
STAY = MAX_WORDS + 1  # the index of a jump of 0
_NEGLIGIBLE = 1e-4  # few hidden words are plausible at each step, so skipping the rest makes the HMM nearly quadratic


class Jumps(NamedTuple):
    """The HMM's transitions, which depend on distance alone."""

    weights: Floats  # [2 * STAY + 1]
    mirrored: Floats  # the same backwards, so that the backward pass too reads memory in order
    counts: Doubles  # expected, for the next iteration

    @classmethod
    def estimate(cls, counts: Doubles) -> "Jumps":
        weights = (counts / counts.sum() + 1e-4).astype(np.float32)
        return cls(weights, weights[::-1].copy(), np.ones_like(counts))

    @classmethod
    def initial(cls) -> "Jumps":
        return cls.estimate(0.6 ** np.abs(np.arange(-STAY, STAY + 1.0) - 1))


@subroutine
def model_1(emissions: Floats, unlinked: Floats) -> Floats:
    """Brown et al. (1993): every position is as likely as any other."""
    observed, hidden = emissions.shape
    links = np.zeros((observed, hidden), np.float32)
    for j in range(observed):
        add_scaled(links[j], emissions[j], 1 / (total(emissions[j]) + hidden * unlinked[j]))
    return links


@subroutine
def hmm(emissions: Floats, unlinked: Floats, jumps: Jumps) -> Floats:
    """Vogel et al. (1996), by forward-backward: a link is likelier near the one before it.

    A state is the place of the last link: 0 before the sentence, i + 1 at hidden word i.
    """
    observed, hidden = emissions.shape
    leaving = np.zeros(hidden + 1, np.float32)  # normalises the jumps from each place
    for place in range(hidden + 1):
        leaving[place] = 1 / total(jumps.weights[STAY + 1 - place : STAY + 2 - place + hidden])
    links = np.zeros((observed, hidden), np.float32)
    forward = np.zeros((observed + 1, hidden + 1), np.float32)
    scales = np.zeros(observed, np.float32)
    _forward(emissions, unlinked, jumps, leaving, forward, scales, links)
    _backward(emissions, unlinked, jumps, leaving, forward, scales, links, np.zeros((2, hidden + 1), np.float32))
    return links


@vectorised
def _forward(
    emissions: Floats, unlinked: Floats, jumps: Jumps, leaving: Floats, forward: Floats, scales: Floats, links: Floats
) -> None:
    """Fill `forward[j]` with P(place | first j words), and `links[j]` with the part that comes from linking word j."""
    forward[0, 0] = 1
    for j in range(len(links)):
        before, after, linked, emission = forward[j], forward[j + 1], links[j], emissions[j]
        for place in range(len(before)):
            if before[place] > _NEGLIGIBLE:
                add_scaled(linked, jumps.weights[STAY + 1 - place :], before[place] * leaving[place])
                after[place] = before[place] * unlinked[j]
        for i in range(len(linked)):
            linked[i] *= emission[i]
        add_scaled(after[1:], linked, 1.0)
        scales[j] = 1 / total(after)
        scale(after, scales[j])
        scale(linked, scales[j])


@vectorised
def _backward(
    emissions: Floats,
    unlinked: Floats,
    jumps: Jumps,
    leaving: Floats,
    forward: Floats,
    scales: Floats,
    links: Floats,
    scratch: Floats,
) -> None:
    """Weigh `links` by the words that follow, which makes them posteriors, and count the jumps."""
    observed, hidden = links.shape
    rest, arriving = scratch[0], scratch[1]  # `rest` is P(words after j | place), up to a factor
    for place in range(hidden + 1):
        rest[place] = leaving[place] * jumps.weights[STAY + hidden + 1 - place]  # the last jump leaves the sentence
    for j in range(observed - 1, -1, -1):
        scale(rest, 1 / dot(rest, forward[j + 1]))
        for i in range(hidden):
            links[j, i] *= rest[i + 1]
            if links[j, i] > _NEGLIGIBLE:
                onward = emissions[j, i] * rest[i + 1] * scales[j]
                add_scaled(arriving, jumps.mirrored[STAY - i - 1 :], onward)
                if links[j, i] > 0.05:
                    _count_jumps(jumps, forward[j], leaving, i + 1, onward)
        for place in range(hidden + 1):
            rest[place] = arriving[place] * leaving[place] + rest[place] * unlinked[j] * scales[j]
            arriving[place] = 0


@vectorised
def _count_jumps(jumps: Jumps, before: Floats, leaving: Floats, destination: int, onward: float) -> None:
    for place in range(len(before)):
        if before[place] > _NEGLIGIBLE:
            jump = STAY + destination - place
            jumps.counts[jump] += before[place] * leaving[place] * jumps.weights[jump] * onward
