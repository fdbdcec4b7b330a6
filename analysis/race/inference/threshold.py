"""The noisy threshold. Each turn, a subject with shortfall b and noise s aims for

    benchmark - b + s * e,    e standard normal,

and holds on reaching it, or names the nearest number of dice. A turn shows only an interval for the
aim, so its likelihood is Phi((upper + b) / s) - Phi((lower + b) / s). The fit uses u = log s.

If e is redrawn at every choice, each roll is another chance to stop by mistake, and each choice
bounds an aim of its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import erfc, log, pi, sqrt
from typing import Final

import numpy as np
import pandas as pd
from numba import njit

from analysis.race.inference.benchmark import Floats, Ints, Mask
from analysis.race.inference.choices import Choices, sort_key
from analysis.race.inference.hierarchy import Likelihood
from analysis.race.inference.lapses import with_lapses

LEAST_NOISE: Final = 0.15
"""In steps between options. Play without noise has no best fit, so a fitted noise stops here."""


def likelihood(races: Sequence[Choices], *, redrawn: bool = False) -> Likelihood:
    if redrawn:
        races = [replace(each, first=np.ones_like(each.first)) for each in races]
    tallies = [_tally(*each.intervals) for each in races]

    def at(nodes: Floats, lapses: float) -> Floats:
        b, u = nodes[:, :, 0].copy(), nodes[:, :, 1]
        sums = np.zeros(b.shape)
        for each, turns in zip(races, tallies, strict=True):
            s = noise(u, each.positions.step)
            if lapses and not each.first.all():
                made = each.subject, each.offset, each.held, each.first
                _add_lapsing_turns(sums, b, s, lapses, *made)
            else:
                _add_turns(sums, b, s, lapses, each.positions.options, *turns)
        return sums

    return Likelihood(at, typical_u=log(6))


def noise(u: Floats, step: int) -> Floats:
    return np.hypot(np.exp(u), LEAST_NOISE * step)


def _tally(subject: Ints, lower: Floats, upper: Floats) -> tuple[Ints, Floats, Floats, Ints]:
    """Each subject's distinct intervals, and how often each occurs."""
    kind, distinct = pd.factorize(sort_key(subject, pd.factorize(lower)[0], pd.factorize(upper)[0]))
    example = np.empty(len(distinct), np.int64)
    example[kind] = np.arange(len(kind))
    return subject[example], lower[example], upper[example], np.bincount(kind)


@njit(cache=True)
def _add_turns(
    sums: Floats,
    b: Floats,
    s: Floats,
    lapses: float,
    options: int,
    subject: Ints,
    lower: Floats,
    upper: Floats,
    count: Ints,
) -> None:
    for turn, who in enumerate(subject):
        for node in range(sums.shape[1]):
            x = (lower[turn] + b[who, node]) / s[who, node]
            y = (upper[turn] + b[who, node]) / s[who, node]
            sums[who, node] += count[turn] * with_lapses(_log_between(x, y), lapses, options)


@njit(cache=True)
def _add_lapsing_turns(
    sums: Floats,
    b: Floats,
    s: Floats,
    lapses: float,
    subject: Ints,
    offset: Floats,
    held: Mask,
    first: Mask,
) -> None:
    """A roll past the aim may now be a lapse, so this sums over where the aim was reached."""
    slip, keep = lapses / 2, 1 - lapses / 2
    for node in range(sums.shape[1]):
        reached, short, before = 0.0, 1.0, 0.0
        for k, who in enumerate(subject):
            x = (offset[k] + b[who, node]) / s[who, node]
            below = erfc(-x / sqrt(2)) / 2 if x > -6 else 0.0
            reached = (reached + short * (below - before)) * (keep if held[k] else slip)
            short, before = short * (slip if held[k] else keep), below
            if k + 1 == len(first) or first[k + 1]:
                sums[who, node] += log(max(reached + short * (1 - below), 1e-300))
                reached, short, before = 0.0, 1.0, 0.0


@njit(cache=True)
def _log_between(x: float, y: float) -> float:
    """log(Phi(y) - Phi(x)), worked in the upper tail, where erfc keeps its digits."""
    if x + y < 0:
        x, y = -y, -x
    if x > 35:  # erfc would underflow.
        return -x * x / 2 - log(x * sqrt(2 * pi))
    if x < -7:
        return 0.0
    beyond = erfc(y / sqrt(2)) if y < 40 else 0.0
    return log(max(erfc(x / sqrt(2)) - beyond, 1e-300) / 2)
