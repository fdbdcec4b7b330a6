"""Lapses: choices made at random among the legal moves, which neither model has.

A few holds at tiny totals drag a fit toward great noise, and so toward boldness. Where the choices
show lapses, every model is fitted again with one rate of them, shared by all subjects.
"""

from collections.abc import Mapping
from math import exp, log
from typing import Final, TypeVar

import numpy as np
from numba import njit
from scipy.optimize import minimize_scalar

from analysis.race.inference.hierarchy import CLEAR_GAIN, Hierarchy, Likelihood, fit

Name = TypeVar("Name", bound=str)

_RATES: Final = (0.002, 0.6)
_TRIAL_RATE: Final = 0.01
_MOST_ROUNDS: Final = 6


@njit(cache=True, inline="always")
def with_lapses(log_chance: float, rate: float, options: int) -> float:
    return log((1 - rate) * exp(log_chance) + rate / options) if rate else log_chance


def are_evident(likelihoods: Mapping[Name, Likelihood], fits: Mapping[Name, Hierarchy]) -> bool:
    return _at(_TRIAL_RATE, likelihoods, fits) > _at(0.0, likelihoods, fits) + CLEAR_GAIN


def refit(
    likelihoods: Mapping[Name, Likelihood], fits: Mapping[Name, Hierarchy]
) -> tuple[dict[Name, Likelihood], dict[Name, Hierarchy]]:
    """Alternates between the rate and the models, until the rate settles."""
    rate, weights = 2 * _likeliest_rate(likelihoods, fits), next(iter(fits.values())).weights
    lapsing: dict[Name, Likelihood] = {}
    refitted: dict[Name, Hierarchy] = {}
    for _ in range(_MOST_ROUNDS):
        rate = min(rate, _RATES[1])
        lapsing = {name: each._replace(lapses=rate) for name, each in likelihoods.items()}
        refitted = {name: fit(each, weights, refitted.get(name)) for name, each in lapsing.items()}
        before, rate = rate, _likeliest_rate(likelihoods, refitted)
        if abs(log(rate / before)) < 0.04:
            break
    return lapsing, refitted


def _likeliest_rate(
    likelihoods: Mapping[Name, Likelihood], fits: Mapping[Name, Hierarchy]
) -> float:
    best = minimize_scalar(
        lambda x: -_at(exp(x), likelihoods, fits), bounds=np.log(_RATES), options={"xatol": 0.03}
    )
    return exp(best.x)


def _at(
    rate: float, likelihoods: Mapping[Name, Likelihood], fits: Mapping[Name, Hierarchy]
) -> float:
    """The log likelihood with each subject at their own estimates, in the model that suits them."""
    each = [likelihoods[name].at(fits[name].centres[:, None], rate) for name in fits]
    return float(np.max(each, axis=0).sum())
