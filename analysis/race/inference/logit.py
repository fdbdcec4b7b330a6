"""Logit choice on the true win probabilities, by a subject with bias b and precision p.

    free roll:  P(hold at t) = 1 / (1 + exp(-p * (hold - roll)(t + b)))
    commit:     P(d dice) is proportional to exp(p * value(d + b / 4))

Values are interpolated between whole numbers, and stay level past the first and last option. The
fit's second parameter is u = -log p, so that it grows with noise as the threshold's does.
"""

from collections.abc import Sequence
from math import floor, log
from typing import Final

import numpy as np
from numba import njit
from scipy.ndimage import map_coordinates
from scipy.special import expit

from analysis.race.inference.benchmark import POINTS_PER_DIE, Floats, Ints, Mask
from analysis.race.inference.choices import Choices
from analysis.race.inference.hierarchy import Likelihood
from analysis.race.inference.lapses import with_lapses

MOST_PRECISION: Final = 50_000.0
"""Faultless play has no finite precision, so a fitted one levels off here."""

_BATCH: Final = 96
"""Choices that share one logarithm. Their factors are from 0.001 to 2, so a float holds them."""

_FAST: Final = {"contract", "reassoc", "nsz", "arcp", "nnan", "ninf"}


def likelihood(races: Sequence[Choices]) -> Likelihood:
    starts = [np.r_[0, np.bincount(each.subject).cumsum()] for each in races]

    def at(nodes: Floats, lapses: float) -> Floats:
        b, p = nodes[:, :, 0].copy(), precision(nodes[:, :, 1])
        sums = np.zeros(b.shape)
        for each, start in zip(races, starts, strict=True):
            made = start, each.positions.values, each.position, each.at
            if each.positions.commit:
                _add_commitments(sums, b / POINTS_PER_DIE, p, lapses, *made)
            else:
                _add_rolls(sums, b, p, lapses, *made, each.held)
        return sums

    return Likelihood(at, typical_u=-log(100))


def precision(u: Floats) -> Floats:
    return 1 / (np.exp(u) + 1 / MOST_PRECISION)


def hold_chances(choices: Choices, bias: Floats, precisions: Floats) -> Floats:
    """For each choice in free roll, given its maker's bias and precision."""
    values = choices.positions.values
    gain = map_coordinates(values, [choices.position, choices.at + bias], order=1, mode="nearest")
    return np.asarray(expit(precisions * gain))


@njit(cache=True, fastmath=_FAST, inline="always")
def _decay(x: float) -> float:
    """exp(-x) for x from 0, to 8 digits and never below 4e-18. Unlike exp, it vectorises."""
    y = -min(x, 40.0) / 128
    tail = 1 / 120 + y * (1 / 720 + y * (1 / 5040 + y / 40320))
    y = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * tail))))
    for _ in range(7):
        y *= y
    return y


@njit(cache=True, fastmath=_FAST, inline="always")
def _value_at(values: Floats, row: int, column: int, part: float) -> float:
    """The value `part` of the way from this column to the next."""
    last = values.shape[1] - 1
    left = values[row, min(max(column, 0), last)]
    return float(left + part * (values[row, min(max(column + 1, 0), last)] - left))


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def logit_plans(values: Floats, commit: bool, bias: Floats, precision: Floats) -> Floats:
    """For each row of `values`, the chance of each number of dice, or of a hold at each total."""
    plans = np.empty_like(values)
    for row, plan in enumerate(plans):
        shift = bias[row] / POINTS_PER_DIE if commit else bias[row]
        whole = floor(shift)
        for column in range(len(plan)):
            plan[column] = precision[row] * _value_at(values, row, column + whole, shift - whole)
        top = plan.max() if commit else 0.0
        for column in range(len(plan)):
            weight = _decay(abs(plan[column] - top))
            hold = (1.0 if plan[column] > 0 else weight) / (1 + weight)
            plan[column] = weight if commit else hold
        if commit:
            plan /= plan.sum()
    return plans


@njit(cache=True, fastmath=_FAST)
def _add_rolls(
    sums: Floats,
    shift: Floats,
    p: Floats,
    lapses: float,
    start: Ints,
    values: Floats,
    position: Ints,
    at: Ints,
    held: Mask,
) -> None:
    """Subject i made the choices from `start[i]` up to `start[i + 1]`."""
    regret = np.empty(_BATCH)
    for who in range(len(start) - 1):
        for first in range(start[who], start[who + 1], _BATCH):
            count = min(_BATCH, start[who + 1] - first)
            for node in range(sums.shape[1]):
                whole = floor(shift[who, node])
                part = shift[who, node] - whole
                for k in range(first, first + count):
                    gain = _value_at(values, position[k], at[k] + whole, part)
                    regret[k - first] = p[who, node] * gain * (1 - 2 * held[k])
                sums[who, node] += _log_chance(regret[:count], lapses)


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def _log_chance(regrets: Floats, lapses: float) -> float:
    """Of choices between two moves, each this much worse than the other."""
    surprise, product = 0.0, 1.0
    if not lapses:
        for k in range(len(regrets)):
            surprise += max(regrets[k], 0.0)
            product *= 1 + _decay(abs(regrets[k]))
        return -surprise - log(product)
    for k in range(len(regrets)):
        odds = _decay(abs(regrets[k]))
        product *= (1 - lapses) * (odds if regrets[k] > 0 else 1.0) / (1 + odds) + lapses / 2
    return log(product)


@njit(cache=True, fastmath=_FAST)
def _add_commitments(
    sums: Floats,
    shift: Floats,
    p: Floats,
    lapses: float,
    start: Ints,
    values: Floats,
    position: Ints,
    at: Ints,
) -> None:
    """The inner loops run over a subject's turns, so that they vectorise."""
    options = values.shape[1]
    for who in range(len(start) - 1):
        first, turns = start[who], start[who + 1] - start[who]
        own, worth = np.empty((options, turns)), np.empty((options, turns))
        for turn in range(turns):
            for option in range(options):
                own[option, turn] = values[position[first + turn], option]
        for node in range(sums.shape[1]):
            whole = floor(shift[who, node])
            part, weight = shift[who, node] - whole, p[who, node]
            top, total = np.zeros(turns), np.zeros(turns)
            for option in range(options):
                left = own[min(max(option + whole, 0), options - 1)]
                right = own[min(max(option + whole + 1, 0), options - 1)]
                for turn in range(turns):
                    worth[option, turn] = weight * (left[turn] + part * (right[turn] - left[turn]))
                for turn in range(turns):
                    top[turn] = max(top[turn], worth[option, turn])
            for option in range(options):
                for turn in range(turns):
                    total[turn] += _decay(top[turn] - worth[option, turn])
            for turn in range(turns):
                meant = worth[at[first + turn] - 1, turn] - top[turn] - log(total[turn])
                sums[who, node] += with_lapses(meant, lapses, options)
