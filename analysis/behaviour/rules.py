"""Rules of behaviour. Each gives the chance of every choice, for a subject's level and noise.

The simulator draws its moves from these chances, and the likelihood is made of the same ones.
A subject's `level` is in points, and lowers the rule's aim.
"""

import runpy
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Final

import numpy as np
from scipy.special import expit, log_ndtr, ndtr, softmax

from analysis.behaviour.turns import Choices, Floats, Ints, Turns, highest_aims, neutral_aim
from solver import Race
from solver.errors import InputError
from solver.race.strategies import named_strategy

EQUILIBRIUM: Final = "equilibrium"
PARTIAL: Final = "partial tracking"
FIXED_AIM: Final = "fixed aim"
FIXED_COUNT: Final = "fixed count"
KEEP_PACE: Final = "keep pace"
RANDOM: Final = "random"
MOST_OWN_RULES: Final = 20
_MOST_RANDOM_DICE = 10
"""On average. Someone who hardly ever holds is bold, and not random."""
_NO_NOISE = 1e-6
"""Stands in for a noise of 0. Aims are lowered by ten times as much, so that 20 holds at 20."""


@dataclass(frozen=True)
class Rule:
    """A way of playing: aim for some points, less one's own level, with normal noise.

    By free roll the subject holds on reaching the aim. By plan they name it, and by commit they
    name the nearest number of dice.

    Parameters
    ----------
    name : str
        Its name in the report. Rules with one name are variants, whose shares add up.
    aim : function
        From `Turns` to the points aimed for in each, or one number for all. It need be right only
        up to a constant, since each subject has a level of their own.
    variant : str, optional
        Tells this rule from others of the same name.
    counts_dice : bool, optional
        In free roll, count the dice thrown, each as the mean scoring face, and ignore the total.
    redrawn : bool, optional
        In free roll, draw the noise at every choice, and not once a turn.

    Examples
    --------
    >>> chase = Rule("chase", lambda turns: 20 + (turns.rival - turns.score) / 5)
    """

    name: str
    aim: Callable[[Turns], Any]
    variant: str = ""
    counts_dice: bool = False
    redrawn: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip() or not callable(self.aim):
            raise InputError('A rule needs a name and a function, as in Rule("mine", aim).')

    def aims(self, turns: Turns) -> Floats:
        """The aim in each turn, at level 0 and without noise."""
        try:
            points = np.broadcast_to(np.asarray(self.aim(turns), np.float64), len(turns))
        except Exception as error:  # A researcher's function can fail in any way.
            raise InputError(
                f"The rule {self.name!r} must turn arrays, with an entry for each turn, into one "
                f"aim for each turn. It failed with {type(error).__name__}: {error}"
            ) from error
        if not np.isfinite(points).all():
            raise InputError(
                f"The rule {self.name!r} gave an aim that is not a finite number. `banked` and "
                "`rival_banked` are NaN in a game's first turns."
            )
        return points

    def is_distinct(self, race: Race) -> bool:
        """False where this race leaves `counts_dice` or `redrawn` nothing to change."""
        if race.turns.lottery:
            return not (self.counts_dice or self.redrawn)
        return not self.counts_dice or len(set(race.die)) > 2

    def excess(self, choices: Choices) -> Floats:
        """In free roll, the points by which the turn is past the aim, at level 0."""
        reached: Floats | Ints = choices.at
        if self.counts_dice:
            reached = (choices.dice + 0.5) * choices.race.points_per_die
        return reached - self.aims(choices.turns)[choices.turn]

    def hold_chances(self, choices: Choices, level: Floats, noise: Floats) -> Floats:
        """In free roll, the chance of a hold at each choice, having rolled on until then."""
        short = log_ndtr(-_standardised(self.excess(choices) + level, noise))
        short_before = 0 if self.redrawn else np.where(choices.first, 0, np.roll(short, 1))
        return np.asarray(-np.expm1(np.minimum(short - short_before, 0)))

    def option_chances(self, turns: Turns, level: Floats, noise: Floats) -> Floats:
        """By a lottery, the chance of naming each option: `(turns, options)`."""
        excess = highest_aims(turns.race)[:-1] - (self.aims(turns) - level)[:, None]
        return np.asarray(np.diff(ndtr(_standardised(excess, noise[:, None])), prepend=0, append=1))


class Logit(Rule):
    """Logit choice on the true win probabilities of a total, or an option, `level` points higher.

    Its `noise` is the precision. Values are interpolated between whole numbers, and stay level past
    the first and the last.
    """

    def hold_chances(self, choices: Choices, level: Floats, noise: Floats) -> Floats:
        gain = values_at(choices.turns.positions.values, choices.position, choices.at + level)
        return np.asarray(expit(noise * gain))

    def option_chances(self, turns: Turns, level: Floats, noise: Floats) -> Floats:
        values = turns.positions.values
        columns = np.arange(values.shape[1]) + level[:, None] / turns.race.turns.step
        worth = values_at(values, turns.position[:, None], columns)
        return np.asarray(softmax(noise[:, None] * worth, axis=1))


class RandomChoice(Rule):
    """Holds with one chance at every total, or names any option up to some limit alike.

    Such a subject has no aim. The level sets only how many points' worth of dice they throw on
    average, and `noise` is unused.
    """

    def hold_chances(self, choices: Choices, level: Floats, noise: Floats) -> Floats:
        dice = (self.aims(choices.turns)[choices.turn] - level) / choices.race.points_per_die
        return np.asarray(1 / dice.clip(1, _MOST_RANDOM_DICE))

    def option_chances(self, turns: Turns, level: Floats, noise: Floats) -> Floats:
        method = turns.race.turns
        limit = np.maximum(2 * (self.aims(turns) - level) / method.step - 1, 1)
        weights = np.clip(limit[:, None] - np.arange(len(method.options)), 0, 1)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


class Guessing(RandomChoice):
    """Makes every legal move with the same chance."""

    def hold_chances(self, choices: Choices, level: Floats, noise: Floats) -> Floats:
        return np.full(len(choices.at), 1 / 2)

    def option_chances(self, turns: Turns, level: Floats, noise: Floats) -> Floats:
        options = len(turns.race.turns.options)
        return np.full((len(turns), options), 1 / options)


class Strategy(Rule):
    """One of the solver's named strategies, played exactly. It is simulated, but never fitted."""

    def hold_chances(self, choices: Choices, level: Floats, noise: Floats) -> Floats:
        by_total = named_strategy(self.name, choices.race)(choices.turns.scores)
        return by_total[choices.turn, choices.at]

    def option_chances(self, turns: Turns, level: Floats, noise: Floats) -> Floats:
        return named_strategy(self.name, turns.race)(turns.scores)


def with_lapses(chances: Floats, rate: Floats | float, moves: Floats | float) -> Floats:
    """The chance of a move, if a share of choices are made at random among this many moves."""
    return (1 - rate) * chances + rate / moves


def values_at(values: Floats, rows: Ints, columns: Floats) -> Floats:
    """Looks values up between whole columns, which stay level past the first and the last."""
    last = values.shape[1] - 1
    columns = np.clip(columns, 0, last)
    left = columns.astype(np.int64)
    below = values[rows, left]
    return np.asarray(below + (columns - left) * (values[rows, np.minimum(left + 1, last)] - below))


def _standardised(excess: Floats, noise: Floats) -> Floats:
    return np.asarray((excess + 10 * _NO_NOISE) / np.maximum(noise, _NO_NOISE))


def tracking_aim(tracking: float, fixed: float | None, turns: Turns) -> Floats:
    """The share `tracking` of the way from a fixed aim, or the neutral one, to the benchmark."""
    anchor = neutral_aim(turns.race) if fixed is None else fixed
    return tracking * turns.benchmark + (1 - tracking) * anchor


def _keep_pace(turns: Turns) -> Floats:
    """The total that the solver's strategy of this name would plan."""
    plans = named_strategy(KEEP_PACE, replace(turns.race, method="plan"))(turns.scores)
    return np.asarray(plans.argmax(axis=1) + 1.0)


_benchmark = partial(tracking_aim, 1, None)
_neutral = partial(tracking_aim, 0, None)

THRESHOLD: Final = Rule(EQUILIBRIUM, _benchmark, "threshold noise")
REDRAWN: Final = Rule(EQUILIBRIUM, _benchmark, "noise at each choice", redrawn=True)
LOGIT: Final = Logit(EQUILIBRIUM, _benchmark, "logit noise")

BUILT_IN: Final = (
    THRESHOLD,
    REDRAWN,
    LOGIT,
    *(
        Rule(PARTIAL, partial(tracking_aim, sixths / 6, None), f"tracking {sixths / 6:.2f}")
        for sixths in range(5, 0, -1)
    ),
    Rule(FIXED_AIM, _neutral, "threshold noise"),
    Rule(FIXED_AIM, _neutral, "noise at each choice", redrawn=True),
    Rule(FIXED_COUNT, _neutral, counts_dice=True),
    Rule(KEEP_PACE, _keep_pace),
    RandomChoice(RANDOM, _neutral, "at a rate of their own"),
    Guessing(RANDOM, _neutral, "every move alike"),
)


def check_rules(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """A researcher's own rules as a tuple, or an InputError that says what is wrong with them."""
    own = (rules,) if isinstance(rules, Rule) else rules
    if not isinstance(own, list | tuple) or not all(type(rule) is Rule for rule in own):
        raise InputError('Give rules as a list, such as [Rule("mine", aim)].')
    if len(own) > MOST_OWN_RULES:
        raise InputError(f"There are {len(own)} rules of your own; the limit is {MOST_OWN_RULES}.")
    for rule in own:
        if rule.name in {each.name for each in BUILT_IN}:
            raise InputError(f"{rule.name!r} is a built-in rule. Give yours another name.")
    return tuple(own)


def load_rules(path: str | Path) -> tuple[Rule, ...]:
    """Runs a Python file, and returns the rules in its list `RULES`.

    Parameters
    ----------
    path : str or Path
        The file. It is code, so load only one that you trust.

    Returns
    -------
    tuple of Rule

    Examples
    --------
    >>> [rule.name for rule in load_rules("examples/own_rule.py")]
    ['get ahead']
    """
    if not Path(path).is_file():
        raise InputError(f"There is no file of rules at {path}.")
    try:
        names = runpy.run_path(str(path))
    except Exception as error:  # A researcher's file can fail in any way.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        where = f"{path}{lines[-1] if lines else ''}"
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error
    if not names.get("RULES"):
        raise InputError(f'{path} must end with a list such as RULES = [Rule("mine", aim)].')
    return check_rules(names["RULES"])
