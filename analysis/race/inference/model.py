"""The one model of behaviour, fitted to a treatment, and the means that follow from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, log, sqrt
from typing import Final

import numpy as np
from scipy.optimize import minimize_scalar

from analysis.behaviour.rules import Logit, RandomChoice, Rule, with_lapses
from analysis.behaviour.turns import Floats, Ints, Mask, Turns
from analysis.race.inference import likelihood, mixture
from analysis.race.inference.grid import ParameterGrid
from analysis.race.inference.intervals import ALLOWANCE, Mean, Refits
from analysis.race.inference.mixture import Mixture
from analysis.race.inference.sample import Play, TreatmentPlay

LEAST_LAPSES: Final = 0.002
"""So that one slip of the finger cannot rule out a subject's rule."""
MANY_LAPSES: Final = 0.01
_MOST_LAPSES: Final = 0.5
_MOST_ROUNDS: Final = 5
_FEWEST_AIMING: Final = 0.2
"""Where nearly all choose at random, the few who seem not to may only have been lucky."""
_TRACKING_ALLOWANCE: Final = 0.05
"""Tracking is fitted in sixths, which can move its mean about this far."""


@dataclass(frozen=True, eq=False)
class Model:
    """A treatment's fitted mixture. Arrays by rule are for `rules`, those that have followers."""

    sample: TreatmentPlay
    refits: Refits
    grid: ParameterGrid
    log_likelihoods: Floats
    lapses: float
    mixture: Mixture

    @classmethod
    def fit(cls, sample: TreatmentPlay, rules: Sequence[Rule], refits: Refits) -> "Model":
        """Alternates between the mixture and the rate of lapses, until the rate settles."""
        grid, lapses = ParameterGrid.around(sample, rules), LEAST_LAPSES
        for _ in range(_MOST_ROUNDS):
            table = grid.log_likelihoods(sample, lapses)
            fitted = mixture.fit(table, grid.levels, np.arange(len(rules)), refits.weights)
            model = cls(sample, refits, grid, table, lapses, fitted)
            lapses = model._likeliest_lapses()
            if abs(lapses - model.lapses) < max(0.2 * lapses, LEAST_LAPSES):
                break
        return model

    def restricted(self, keep: Callable[[Rule], bool]) -> "Model":
        """Fitted again with only some of the rules."""
        if all(map(keep, self.rules)):
            return self
        rules = np.flatnonzero([keep(rule) for rule in self.grid.rules])
        fitted = mixture.fit(self.log_likelihoods, self.grid.levels, rules, self.refits.weights)
        return replace(self, mixture=fitted)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self.grid.rules[index] for index in self.mixture.rules)

    @property
    def names(self) -> set[str]:
        """Of the rules that were tried, with followers or not."""
        return {rule.name for rule in self.grid.rules}

    @property
    def log_likelihood(self) -> float:
        return float(self.mixture.log_likelihoods[self.sample.chose].sum())

    def which(self, test: Callable[[Rule], bool]) -> Mask:
        return np.array([test(rule) for rule in self.rules], bool)

    @cached_property
    def aiming(self) -> Floats:
        """`mixture.follows`, but 0 for random choice, which has no aim."""
        return self.mixture.follows * self.which(has_aim)[:, None, None]

    @cached_property
    def aims(self) -> Floats:
        """`(rules, fits, subjects)`: the subject's mean aim over their turns, under the rule."""
        at_level_0 = [self._per_turn(rule.aims) for rule in self.rules]
        return np.array(at_level_0)[:, None] - self.mixture.levels

    @cached_property
    def biases(self) -> Floats:
        """`(rules, fits, subjects)`: the subject's mean benchmark minus that aim."""
        return self._per_turn(lambda turns: turns.benchmark) - self.aims

    @cached_property
    def slopes(self) -> Floats:
        """For each rule, the points of aim for each point of benchmark, in the turns played."""
        turns = [play.turns for play in self.sample.plays]
        benchmark = np.concatenate([each.benchmark - each.benchmark.mean() for each in turns])
        aims = [np.concatenate([rule.aims(each) for each in turns]) for rule in self.rules]
        return np.asarray(np.array(aims) @ benchmark / (benchmark @ benchmark or np.nan))

    def bias(self) -> Mean:
        """The benchmark minus the aim, over the turns of subjects who have one."""
        turns, follows = self.sample.turns * self.sample.chose, self.aiming[:, 0]
        if follows.sum(axis=0)[self.sample.chose].mean() < _FEWEST_AIMING:
            return Mean()
        squares = (self.biases[:, 0] - np.nan_to_num(self.expected(self.biases))) ** 2
        variances = (follows * (squares + self.mixture.level_variances)).sum(axis=0)
        least = sqrt(turns**2 @ variances) / (turns @ follows.sum(axis=0))
        totals, counts = (self.aiming * self.biases).sum(axis=0), self.aiming.sum(axis=0)
        return self.refits.mean(turns * totals, turns * counts, least, ALLOWANCE)

    def tracking(self) -> Mean:
        """Never surer than a slope through the stops seen, were each off by one die."""
        stops = [
            play.turns.benchmark[play.choices.turn[play.stops]] / play.turns.race.points_per_die
            for play in self.sample.plays
        ]
        least = 1 / sqrt(sum(len(each) * each.var() for each in stops if len(each)) + 1)
        totals = np.tensordot(self.slopes, self.aiming, 1)
        return self.refits.mean(totals, self.aiming.sum(axis=0), least, _TRACKING_ALLOWANCE)

    def share(self, name: str) -> Mean:
        """Never surer than the share of as many subjects whose rules were known."""
        follows = self.mixture.follows[self.which(lambda rule: rule.name == name)].sum(axis=0)
        subjects = self.sample.chose.sum() + 4
        share = (follows[0] @ self.sample.chose + 2) / subjects
        return self.refits.mean(follows, np.ones(1), sqrt(share * (1 - share) / subjects))

    def expected(self, values: Floats) -> Floats:
        """Each subject's mean of a value over the rules with an aim, by their probabilities."""
        follows = self.aiming[:, 0]
        with np.errstate(invalid="ignore"):
            return np.asarray((follows * values[:, 0]).sum(axis=0) / follows.sum(axis=0))

    @cached_property
    def likeliest(self) -> Ints:
        """Each subject's likeliest variant, as a place in `rules`."""
        return np.asarray(self.mixture.follows[:, 0].argmax(axis=0))

    def noise(self, rule: int, place: Floats) -> Floats:
        """A standard deviation or a precision, from its place in the grid."""
        noises = self.grid.noises[self.mixture.rules[rule]]
        return np.asarray(np.exp(np.interp(place, np.arange(len(noises)), np.log(noises))))

    def followers(self) -> Iterator[tuple[Rule, Play, Floats, Floats]]:
        """Each rule's likeliest followers: their play, and the level and noise at each choice."""
        for index, rule in enumerate(self.rules):
            noises = self.noise(index, self.mixture.noises[index])
            for play in self.sample.plays:
                own = play.in_turns(((self.likeliest == index) & self.sample.chose)[play.subject])
                if len(own.rows):
                    yield rule, own, self.mixture.levels[index, 0, own.chooser], noises[own.chooser]

    def _per_turn(self, value: Callable[[Turns], Floats]) -> Floats:
        values = [value(play.turns) for play in self.sample.plays]
        return np.asarray(self.sample.per_subject(values) / self.sample.turns.clip(1))

    def _likeliest_lapses(self) -> float:
        made = [
            (likelihood.chances(rule, play.choices, level, noise), likelihood.moves(play.choices))
            for rule, play, level, noise in self.followers()
            if has_aim(rule)
        ]
        if not made:
            return self.lapses
        chances, moves = map(np.concatenate, zip(*made, strict=True))
        best = minimize_scalar(
            lambda x: -np.log(with_lapses(chances, exp(x), moves)).sum(),
            bounds=(log(LEAST_LAPSES), log(_MOST_LAPSES)),
            options={"xatol": 0.05},
        )
        return exp(best.x)


def has_aim(rule: Rule) -> bool:
    return not isinstance(rule, RandomChoice)


def has_one_aim_a_turn(rule: Rule) -> bool:
    """Whether the rule takes each turn's stop at face value, as the shortfall does."""
    return not (isinstance(rule, Logit | RandomChoice) or rule.redrawn)
