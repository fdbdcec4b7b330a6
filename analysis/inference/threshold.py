"""The noisy threshold. Each turn, a subject with shortfall b and noise s aims for

    benchmark - b + s * e,    e standard normal,

and holds on reaching it, or names the nearest number of dice. A turn shows only an interval for the
aim, so its likelihood is Phi((upper + b) / s) - Phi((lower + b) / s). The fit uses u = log s.
"""

from collections.abc import Sequence
from math import erfc, log, pi, sqrt
from typing import Final

import numpy as np
from numba import njit

from analysis.inference.benchmark import Floats, Ints
from analysis.inference.choices import Choices
from analysis.inference.hierarchy import Likelihood

LEAST_NOISE: Final = 0.15
"""In steps between options. Play without noise has no best fit, so a fitted noise stops here."""


def likelihood(races: Sequence[Choices]) -> Likelihood:
    parts = [(each.positions.step, _tally(*each.intervals)) for each in races]

    def at(nodes: Floats) -> Floats:
        b, u = nodes[:, :, 0].copy(), nodes[:, :, 1]
        sums = np.zeros(b.shape)
        for step, turns in parts:
            _add_turns(sums, b, noise(u, step), *turns)
        return sums

    return Likelihood(at, typical_u=log(6))


def noise(u: Floats, step: int) -> Floats:
    return np.hypot(np.exp(u), LEAST_NOISE * step)


def _tally(subject: Ints, lower: Floats, upper: Floats) -> tuple[Ints, Floats, Floats, Ints]:
    """Each subject's distinct intervals, and how often each occurs."""
    order = np.lexsort((upper, lower, subject))
    subject, lower, upper = subject[order], lower[order], upper[order]
    new = np.flatnonzero(np.r_[True, np.diff([subject, lower, upper]).any(axis=0)])
    return subject[new], lower[new], upper[new], np.diff(new, append=len(order))


@njit(cache=True)
def _add_turns(
    sums: Floats, b: Floats, s: Floats, subject: Ints, lower: Floats, upper: Floats, count: Ints
) -> None:
    for turn, who in enumerate(subject):
        for node in range(sums.shape[1]):
            x = (lower[turn] + b[who, node]) / s[who, node]
            y = (upper[turn] + b[who, node]) / s[who, node]
            sums[who, node] += count[turn] * _log_between(x, y)


@njit(cache=True)
def _log_between(x: float, y: float) -> float:
    """log(Phi(y) - Phi(x)), worked in the upper tail, where erfc keeps its digits."""
    if x + y < 0:
        x, y = -y, -x
    if x > 35:  # erfc would underflow.
        return -x * x / 2 - log(x * sqrt(2 * pi))
    return log(max(erfc(x / sqrt(2)) - erfc(y / sqrt(2)), 1e-300) / 2)
