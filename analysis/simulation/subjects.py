"""Simulated subjects: which rule each follows, and how they differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import isfinite, nan
from random import Random
from typing import Final, Self

import numpy as np
from numpy.random import Generator, default_rng

from analysis.behaviour import rules
from analysis.behaviour.rules import FIXED_AIM, FIXED_COUNT, PARTIAL, Rule, tracking_aim
from analysis.behaviour.turns import Ints
from analysis.simulation.games import COMPUTER, losses, play
from analysis.simulation.players import Kind, Subjects, player, strategy
from solver import Race
from solver.errors import InputError, unknown
from solver.race.rules import RaceState
from solver.race.strategies import NAMES, check_strategy
from solver.rules import Player

_SHIFTED: Final = {
    "threshold": rules.THRESHOLD,
    "logit": rules.LOGIT,
    "redrawn": rules.REDRAWN,
}
MODELS: Final = (*_SHIFTED, FIXED_AIM, FIXED_COUNT, PARTIAL)

_TRIAL_GAMES: Final = 20
_RANGES: Final = {
    "bias": (-1000, 1000),
    "noise": (0, 1000),
    "precision": (0, 1_000_000),
    "bias_spread": (0, 1000),
    "group_spread": (0, 1000),
    "noise_spread": (0, 3),
    "lapses": (0, 1),
    "guessers": (0, 1),
    "aim": (0, 1000),
    "tracking": (-1, 2),
    "after_bust": (-1000, 1000),
    "loss_aversion": (0.1, 100),
    "believed_odds": (0.1, 100),
    "gamblers_fallacy": (0, 100),
    "aware": (0, 1),
}
_MOTIVES: Final = {"after_bust": 0, "loss_aversion": 1, "believed_odds": 1, "gamblers_fallacy": 0}
"""What moves an aim, and the value at which it does not."""


@dataclass(frozen=True)
class Population:
    """Simulated subjects. Threshold subjects without bias, noise or spread play the equilibrium.

    Parameters
    ----------
    model : str or Rule
        The equilibrium with noise: "threshold", "logit", or "redrawn" at every choice. A rule of
        thumb: "fixed aim", "fixed count", "partial tracking", or a `Rule` of your own. Or a named
        strategy such as "hold at 20" or "random", to which only `lapses` and `guessers` apply.
    bias : float
        The mean points by which subjects aim lower than their rule says.
    noise : float
        The standard deviation of the aim from turn to turn, in points.
    precision : float
        The logit's weight on win probability.
    bias_spread, group_spread : float
        The standard deviations of bias within a matching group, and between groups.
    noise_spread : float
        The standard deviation between subjects of the logarithm of noise or precision.
    lapses : float
        The chance that a choice is made at random among the legal moves.
    guessers : float
        The chance that a subject makes every choice at random.
    aim : float
        The points of a rule of thumb. A fixed count throws the dice that score as many on average.
    tracking : float
        For "partial tracking", the share of the way from `aim` to the benchmark.
    after_bust : float
        Points by which subjects aim lower in the turn after their own bust.
    loss_aversion : float
        The weight on losing the turn total. It divides the aim in free roll, the one method in
        which a total is owned when the choice is made.
    believed_odds : float
        How many times the true odds of a bust subjects believe. It divides the aim by any method.
    gamblers_fallacy : float
        The share by which the believed odds grow with each die of a run, in free roll.
    mixture : tuple
        Populations with their shares, in place of all the above. `Population.mix` sets it.
    aware : float
        The chance that a subject knows what their own choices lose by each method, and so would
        pay for the better one. The rest think the methods alike.

    Examples
    --------
    >>> Population("logit", bias=3, bias_spread=2).true_bias
    3
    """

    model: str | Rule = "threshold"
    bias: float = 0.0
    noise: float = 4.0
    precision: float = 150.0
    bias_spread: float = 0.0
    group_spread: float = 0.0
    noise_spread: float = 0.0
    lapses: float = 0.0
    guessers: float = 0.0
    aim: float = 20.0
    tracking: float = 0.5
    after_bust: float = 0.0
    loss_aversion: float = 1.0
    believed_odds: float = 1.0
    gamblers_fallacy: float = 0.0
    mixture: tuple[tuple["Population", float], ...] = ()
    aware: float = 0.5

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if not isfinite(value) or not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most:,}, not {value}.")
        if self.mixture and replace(self, mixture=()) != Population():
            raise InputError("A mixture takes no settings. Give them to the populations in it.")
        if isinstance(self.model, Rule) or self.model in MODELS:
            return
        try:
            check_strategy(self.model, Race(goal=2))
        except InputError:
            raise unknown("model or strategy", self.model, (*MODELS, *NAMES)) from None
        if self.bias or self._motives:
            what = "a bias" if self.bias else next(iter(self._motives))
            raise InputError(f"{self.model!r} cannot have {what}: choose from {', '.join(MODELS)}.")

    @classmethod
    def mix(cls, shares: Mapping["Population", float]) -> Self:
        """Subjects who are each drawn from one of these populations.

        Parameters
        ----------
        shares : dict
            Each population's share. They are scaled to add up to 1.

        Examples
        --------
        >>> mixed = Population.mix({Population("fixed aim"): 3, Population("random"): 1})
        >>> [share for _, share in mixed.mixture]
        [0.75, 0.25]
        """
        total = sum(shares.values())
        if not (isfinite(total) and total > 0 and min(shares.values()) >= 0):
            raise InputError("The shares of a mixture must be from 0, and not all 0.")
        parts = [
            (part, share * within / total)
            for population, share in shares.items()
            for part, within in population._parts
        ]
        return cls(mixture=tuple(parts))

    @property
    def true_bias(self) -> float:
        """What a verdict should find. NaN where that depends on the positions met."""
        if self.mixture:
            biases = {part.true_bias for part, _ in self.mixture if part.model != "random"}
            return biases.pop() if len(biases) == 1 else nan
        steady = self.model in (*_SHIFTED, "equilibrium") and not self._motives
        return self.bias if steady else nan

    def subjects(self, groups: Ints, rng: Generator) -> Subjects:
        """Draws subjects, given the number of each one's matching group.

        The same seed gives the same people in any population: those who are more cautious or
        noisier than the rest in one are so in all.
        """
        shared = rng.standard_normal(groups.max() + 1)[groups]
        own, noisiness = rng.standard_normal((2, len(groups)))
        which, guesses = rng.random((2, len(groups)))
        parts, shares = zip(*self._parts, strict=True)
        kind = np.searchsorted(np.cumsum(shares)[:-1], which, side="right")

        def trait(name: str) -> np.ndarray:
            return np.asarray(np.array([getattr(part, name) for part in parts], np.float64)[kind])

        noisier = np.exp(trait("noise_spread") * noisiness)
        is_logit = np.array([part.model == "logit" for part in parts])[kind]
        return Subjects(
            kinds=tuple(part._kind for part in parts),
            kind=kind,
            level=trait("bias") + trait("group_spread") * shared + trait("bias_spread") * own,
            noise=np.where(is_logit, trait("precision") / noisier, trait("noise") * noisier),
            lapses=np.where(guesses < trait("guessers"), 1.0, trait("lapses")),
            # The later digits of a draw that is there already, so that no other draw moves.
            aware=guesses * 1000 % 1 < trait("aware"),
        )

    def draw(self, race: Race, rng: Random) -> Player[RaceState]:
        """One subject, who plays a move at a time and is a matching group alone."""
        return player(self.subjects(np.zeros(1, np.int64), default_rng(rng.getrandbits(128))), race)

    def believed_loss(self, race: Race, rng: Random) -> float:
        """The chance of winning that the subject of `draw` believes they lose in a game."""
        draws = default_rng(rng.getrandbits(128))
        one, tables = (
            self.subjects(np.zeros(1, np.int64), draws),
            np.full((_TRIAL_GAMES, race.players), COMPUTER),
        )
        if not one.aware[0]:
            return 0.0
        tables[:, 0] = 0
        return float(losses(race, play(race, tables, one, draws), tables, 1)[0])

    @property
    def _parts(self) -> tuple[tuple["Population", float], ...]:
        return self.mixture or ((self, 1.0),)

    @property
    def _motives(self) -> dict[str, float]:
        given = {name: getattr(self, name) for name in _MOTIVES}
        return {name: value for name, value in given.items() if value != _MOTIVES[name]}

    @property
    def _kind(self) -> Kind:
        return Kind(self._rule, **self._motives)

    @property
    def _rule(self) -> Rule:
        if isinstance(self.model, Rule):
            return self.model
        varies = (self.bias, self.noise, self.bias_spread, self.group_spread, self._motives)
        if self.model in ("threshold", "redrawn") and not any(varies):
            return strategy("equilibrium")
        if self.model in _SHIFTED:
            return _SHIFTED[self.model]
        if self.model not in MODELS:
            return strategy(self.model)
        aim = partial(tracking_aim, self.tracking if self.model == PARTIAL else 0, self.aim)
        return Rule(self.model, aim, counts_dice=self.model == FIXED_COUNT)
