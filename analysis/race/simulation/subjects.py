"""Simulated subjects: how they differ, and how each one plays a turn.

A plan for a turn is the chance of holding at each turn total, or the chance of each number of dice.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import isfinite, nan
from random import Random
from typing import Final, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from scipy.special import ndtr

from analysis.race.inference.benchmark import POINTS_PER_DIE, Floats, Ints, Positions
from analysis.race.inference.logit import logit_plans
from solver import Race, solve
from solver.errors import InputError, unknown
from solver.race.rules import HOLD, ROLL, RaceState, commit
from solver.race.strategies import NAMES, check_strategy, named_strategy
from solver.rules import Player

MODELS: Final = ("threshold", "logit", "redrawn")

_MOST_TABLED: Final = 10_000
"""A race with no more positions than this has all its benchmarks worked out at once."""

_RANGES: Final = {
    "bias": (-1000, 1000),
    "noise": (0, 1000),
    "precision": (0, 1_000_000),
    "bias_spread": (0, 1000),
    "group_spread": (0, 1000),
    "noise_spread": (0, 3),
    "lapses": (0, 1),
    "guessers": (0, 1),
}


class Traits(NamedTuple):
    """One entry for each subject."""

    bias: Floats
    noisiness: Floats
    """Multiplies the population's noise, and divides its precision."""
    lapses: Floats

    def of(self, subjects: Ints) -> "Traits":
        return Traits(*(trait[subjects] for trait in self))


@dataclass(frozen=True)
class Population:
    """Simulated subjects. Threshold subjects without bias, noise or spread play the equilibrium."""

    model: str = "threshold"
    """One of MODELS, or a named strategy such as "hold at 20", which has only `lapses`. "redrawn"
    is a threshold whose noise is drawn anew at every choice."""
    bias: float = 0.0
    """The mean, in points, positive where cautious. For a threshold it is also the shortfall."""
    noise: float = 4.0
    """The standard deviation of a threshold from turn to turn, in points."""
    precision: float = 150.0
    """The logit's weight on win probability."""
    bias_spread: float = 0.0
    """The standard deviation of bias within a matching group."""
    group_spread: float = 0.0
    """The standard deviation of bias between matching groups."""
    noise_spread: float = 0.0
    """The standard deviation between subjects of the logarithm of noise or precision."""
    lapses: float = 0.0
    """The chance that a choice is made at random among the legal moves."""
    guessers: float = 0.0
    """The chance that a subject makes every choice at random."""

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if not isfinite(value) or not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, not {value}.")
        if self.model in MODELS:
            return
        try:
            check_strategy(self.model, Race(goal=2))
        except InputError:
            raise unknown("model or strategy", self.model, (*MODELS, *NAMES)) from None
        if self.bias:
            raise InputError(f"{self.model!r} cannot have a bias: choose threshold or logit.")

    @property
    def true_bias(self) -> float:
        """What a verdict should find. A rule of thumb's bias varies by position, so it has NaN."""
        return self.bias if self.model in (*MODELS, "equilibrium") else nan

    def traits(self, groups: Ints, rng: Generator) -> Traits:
        """Draws subjects, given the number of each one's matching group."""
        shared = rng.normal(self.bias, self.group_spread, groups.max() + 1)[groups]
        bias = rng.normal(shared, self.bias_spread)
        noisiness = rng.lognormal(0, self.noise_spread, len(groups))
        lapses = np.full(len(groups), float(self.lapses))
        if self.guessers:
            lapses[rng.random(len(groups)) < self.guessers] = 1
        return Traits(bias, noisiness, lapses)

    def plans(self, race: Race, scores: Ints, movers: Traits, rng: Generator) -> Floats:
        """A plan for each of these turns. A threshold's noise is drawn here, once a turn."""
        if self.model == "logit":
            values = Positions(solve(race), scores).values
            precision = self.precision / movers.noisiness
            plans = logit_plans(values, race.method == "commit", movers.bias, precision)
        elif self.model not in MODELS:
            plans = named_strategy(self.model, race)(scores)
        elif self.model == "redrawn" and race.method != "commit" and self.noise:
            aim = _benchmark(race, scores) - movers.bias
            noise = self.noise * movers.noisiness
            plans = ndtr((np.arange(race.goal) - aim[:, None]) / noise[:, None])
        elif any((self.bias, self.noise, self.bias_spread, self.group_spread)):
            miss = rng.normal(-movers.bias, self.noise * movers.noisiness)
            plans = _aim_at(_benchmark(race, scores) + miss, race)
        else:
            plans = named_strategy("equilibrium", race)(scores)
        if not movers.lapses.any():
            return plans
        moves = race.max_dice if race.method == "commit" else 2
        lapses = movers.lapses[:, None]
        return np.asarray((1 - lapses) * plans + lapses / moves)

    def draw(self, race: Race, rng: Random) -> Player[RaceState]:
        """One subject, who plays a move at a time and is a matching group alone."""
        generator = default_rng(rng.getrandbits(128))
        traits = self.traits(np.zeros(1, np.int64), generator)

        @lru_cache(maxsize=1)
        def plan(scores: tuple[int, ...], _turn: int) -> list[float]:
            return list(self.plans(race, np.array([scores]), traits, generator)[0])

        def move(state: RaceState, seat: int, chance: Random) -> str:
            if race.method == "free-roll" and not state.turn_total:
                plan.cache_clear()
                return ROLL
            chances = plan(state.from_mover, state.turn)
            if race.method == "free-roll":
                return HOLD if chance.random() < chances[state.turn_total] else ROLL
            plan.cache_clear()
            return commit(chance.choices(range(1, race.max_dice + 1), chances)[0])

        return move


def _benchmark(race: Race, scores: Ints) -> Floats:
    if race.goal**race.players > _MOST_TABLED:
        return Positions(solve(race), scores).benchmark
    return np.asarray(_benchmarks(race)[tuple(scores.T)])


@lru_cache(maxsize=16)
def _benchmarks(race: Race) -> Floats:
    shape = (race.goal,) * race.players
    every = np.indices(shape).reshape(race.players, -1).T
    return Positions(solve(race), every).benchmark.reshape(shape)


def _aim_at(points: Floats, race: Race) -> Floats:
    if race.method == "commit":
        dice = np.clip(np.rint(points / POINTS_PER_DIE), 1, race.max_dice)
        return np.asarray(np.arange(1, race.max_dice + 1) == dice[:, None], np.float64)
    return (np.arange(race.goal) >= points[:, None]).astype(np.float64)
