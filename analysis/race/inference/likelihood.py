"""The likelihood of each subject's choices under each rule, on a grid of levels and noises.

A grid cannot fail to converge, and copes with subjects who have no noise or who never hold.
`chances` defines the numbers, and a test holds the grid's faster tables to it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final

import numpy as np
from scipy.special import log_ndtr

from analysis.behaviour.rules import (
    Guessing,
    Logit,
    RandomChoice,
    Rule,
    with_lapses,
)
from analysis.behaviour.turns import Choices, Floats, Ints, highest_aims
from analysis.race.inference.sample import TreatmentPlay, sort_key

OPEN: Final = 1e5
"""The open end of an interval, in points."""


def chances(rule: Rule, choices: Choices, level: Floats, noise: Floats) -> Floats:
    """The chance of each choice that was made, without lapses, at its maker's level and noise."""
    if not choices.race.turns.lottery:
        hold = rule.hold_chances(choices, level, noise)
        return np.where(choices.held, hold, 1 - hold)
    at_most = np.pad(option_chances(rule, choices, level, noise).cumsum(axis=1), ((0, 0), (1, 0)))
    least, greatest = choices.same_options
    rows = np.arange(len(least))
    return np.asarray((at_most[rows, greatest] - at_most[rows, least - 1]).clip(0))


def option_chances(rule: Rule, choices: Choices, level: Floats, noise: Floats) -> Floats:
    """By a lottery, the chance of every option at each of these choices."""
    return rule.option_chances(choices.turns.where(choices.turn), level, noise)


def moves(choices: Choices) -> Floats:
    """One over the chance that a lapse makes each choice."""
    if not choices.race.turns.lottery:
        return np.full(len(choices.at), 2.0)
    least, greatest = choices.same_options
    return len(choices.race.turns.options) / (greatest - least + 1)


def bounds(rule: Rule, choices: Choices) -> tuple[Floats, Floats]:
    """The aims between which a stop at each choice lies, less the rule's aim at level 0."""
    if not choices.race.turns.lottery:
        upper = rule.excess(choices)
        return np.where(choices.first | rule.redrawn, -OPEN, np.roll(upper, 1)), upper
    edges = np.r_[-OPEN, highest_aims(choices.race)[:-1], OPEN]
    least, greatest = choices.same_options
    aims = rule.aims(choices.turns)[choices.turn]
    return edges[least - 1] - aims, edges[greatest] - aims


NOISES: Final = np.r_[0.1, 0.5, np.geomspace(0.9, 28, 16)]
"""Standard deviations in points, for a die whose mean scoring face is 4 or less."""
PRECISIONS: Final = np.r_[20_000, 4000, np.geomspace(1600, 15, 16)]

_HEAD_START: Final = 0.015
"""Added to guessing's log likelihood for each choice. With enough noise any rule passes for it, and
would give the guesser an arbitrary bias."""
_OPTIONS_AT_ONCE: Final = 750_000


@dataclass(frozen=True, eq=False)
class ParameterGrid:
    """The levels and noises tried for each rule: `(rules, levels)` and `(rules, noises)`."""

    rules: tuple[Rule, ...]
    levels: Floats
    noises: Floats

    @classmethod
    def around(cls, sample: TreatmentPlay, rules: Sequence[Rule]) -> "ParameterGrid":
        """Levels are half a point apart near a rule's typical one, and further apart beyond."""
        races = [play.turns.race for play in sample.plays]
        reach = max(max(race.goal, *race.turns.aims, 20) for race in races)
        steps = np.ceil(8 * np.arcsinh(reach / 4))
        offsets = np.rint(8 * np.sinh(np.arange(-steps, steps + 1) / 8)) / 2
        scale = max(1, *(race.points_per_die / 4 for race in races))
        return cls(
            tuple(rules),
            np.array([_typical_level(rule, sample) + offsets for rule in rules]),
            np.array([PRECISIONS if isinstance(rule, Logit) else scale * NOISES for rule in rules]),
        )

    def log_likelihoods(self, sample: TreatmentPlay, lapses: float) -> Floats:
        """`(rules, subjects, levels, noises)`."""
        shape = len(self.rules), len(sample.group), self.levels.shape[1], self.noises.shape[1]
        sums = np.zeros(shape, np.float32)
        for choices, chooser, subjects in _batches(sample):
            for index, rule in enumerate(self.rules):
                nodes = self.levels[index], self.noises[index], lapses
                sums[index, subjects] += _tabulate(rule, choices, chooser, *nodes)
        return sums


def _typical_level(rule: Rule, sample: TreatmentPlay) -> float:
    """A rough one, from where subjects stopped."""
    middles = []
    for play in sample.plays:
        lower, upper = bounds(rule, play.choices)
        stops = play.stops & (upper < OPEN / 2)
        middles.append((upper + np.maximum(lower, upper - play.turns.race.points_per_die))[stops])
    doubled = np.concatenate(middles)
    return -float(np.rint(np.median(doubled))) / 2 if len(doubled) else 0.0


def _batches(sample: TreatmentPlay) -> Iterator[tuple[Choices, Ints, Ints]]:
    """The choices of some turns at a time, each one's maker among their subjects, and those."""
    for play in sample.plays:
        size = max(_OPTIONS_AT_ONCE // max(len(play.turns.race.turns.options), 100), 1)
        starts = np.arange(0, len(play.turns), size)
        rows = np.split(np.arange(len(play.rows)), play.choices.turn.searchsorted(starts[1:]))
        for start, own in zip(starts, rows, strict=True):
            if len(own):
                choices = play.choices.where(own)
                turns = play.turns.where(np.arange(start, choices.turn[-1] + 1))
                subjects, chooser = np.unique(play.chooser[own], return_inverse=True)
                yield replace(choices, turns=turns, turn=choices.turn - start), chooser, subjects


def _tabulate(
    rule: Rule, choices: Choices, chooser: Ints, levels: Floats, noises: Floats, lapses: float
) -> Floats:
    """`(subjects, levels, noises)`. Choices that are alike to the rule share one calculation."""
    lottery = choices.race.turns.lottery
    if isinstance(rule, Logit) and not lottery:
        return _logit_holds(choices, chooser, levels, noises, lapses)
    if isinstance(rule, RandomChoice):
        case = sort_key(*choices.same_options) if lottery else choices.held
    elif isinstance(rule, Logit):
        case = sort_key(choices.position, *choices.same_options)
    else:
        lower, upper = (_half_points(bound) for bound in bounds(rule, choices))
        kind = np.subtract(*choices.same_options[::-1]) if lottery else choices.held
        case = sort_key(lower - lower.min(), upper - upper.min(), kind.astype(np.int64))
    _, example, case = np.unique(case, return_index=True, return_inverse=True)
    alike = choices.where(example)
    if isinstance(rule, RandomChoice):
        table = _random(rule, alike, levels)
    elif isinstance(rule, Logit):
        table = _logit_options(alike, levels, noises)
    else:
        table = _threshold(alike, lower[example], upper[example], levels, noises)
    table = np.log(with_lapses(table, lapses, moves(alike).astype(np.float32)[:, None, None]))
    table += _HEAD_START * isinstance(rule, Guessing)
    counts = _counts(chooser, case, len(example))
    return np.tensordot(counts, table, 1)


def _half_points(points: Floats) -> Ints:
    closed = np.where(abs(points) > OPEN / 2, np.sign(points) * OPEN, points)
    return np.asarray(np.rint(2 * closed), np.int64)


def _counts(rows: Ints, columns: Ints, width: int) -> Floats:
    tally = np.bincount((rows * width + columns).ravel(), minlength=(rows.max() + 1) * width)
    return tally.reshape(-1, width).astype(np.float32)


def _threshold(
    choices: Choices, lower: Ints, upper: Ints, levels: Floats, noises: Floats
) -> Floats:
    """Bounds and levels are whole half-points, so the normal curve is needed at few places."""
    places = np.stack([lower, upper])[:, :, None] + _half_points(levels)
    limit = int(min(abs(places).max(), 16 * noises.max()))
    beyond = log_ndtr(-np.arange(-limit, limit + 1)[:, None] / 2 / noises).astype(np.float32)
    lower, upper = places.clip(-limit, limit) + limit
    if choices.race.turns.lottery:
        return np.asarray(np.exp(beyond).take(lower, axis=0) - np.exp(beyond).take(upper, axis=0))
    rolls_on = np.exp(beyond.take(upper, axis=0) - beyond.take(lower, axis=0))
    rolls_on[upper == 2 * limit] = 0
    rolls_on[choices.held] = 1 - rolls_on[choices.held]
    return np.asarray(rolls_on)


def _random(rule: Rule, choices: Choices, levels: Floats) -> Floats:
    every = choices.where(np.repeat(np.arange(len(choices.at)), len(levels)))
    level = np.tile(levels, len(choices.at))
    return chances(rule, every, level, level).reshape(-1, len(levels), 1).astype(np.float32)


def _logit_holds(
    choices: Choices, chooser: Ints, levels: Floats, precisions: Floats, lapses: float
) -> Floats:
    """Sorts the win probability that each choice gains into narrow bins, and counts those."""
    unit, per_bin = 1e-5, 1 / 16
    positions, position = np.unique(choices.position, return_inverse=True)
    values = choices.turns.positions.values[positions].astype(np.float32)
    halves = values.repeat(2, axis=1)
    halves = (halves[:, :-1] + halves[:, 1:]) / 2
    bins = np.rint(np.arcsinh(halves / unit) / per_bin).astype(np.int16)
    most, last = int(abs(bins).max()), bins.shape[1] - 1
    column = (2 * choices.at[:, None] + _half_points(levels)).clip(0, last)
    bins = bins.take(position[:, None] * (last + 1) + column)
    bins = np.where(choices.held[:, None], most + bins, most - bins)
    counts = _counts(chooser[:, None] * len(levels) + np.arange(len(levels)), bins, 2 * most + 1)
    gains = unit * np.sinh(np.arange(-most, most + 1) * per_bin)
    table = np.log(with_lapses((1 + np.tanh(np.outer(gains, precisions) / 2)) / 2, lapses, 2))
    return np.asarray(counts @ table.astype(np.float32)).reshape(-1, len(levels), len(precisions))


def _logit_options(choices: Choices, levels: Floats, precisions: Floats) -> Floats:
    """Exact where a level is a whole number of options, and interpolated in between."""
    values = choices.turns.positions.values[choices.position]
    options = np.arange(values.shape[1])
    exact = (levels / choices.race.turns.step).clip(-len(options), len(options))
    shifts = np.unique(np.r_[np.floor(exact), np.ceil(exact)]).astype(np.int64)
    loss = (values.max(axis=1, keepdims=True) - values).astype(np.float32)
    # Raising all weights by e^75 keeps the worst options apart in single precision.
    weights = np.exp(75 - np.minimum(loss[:, :, None] * precisions.astype(np.float32), 155))
    least, greatest = (option - 1 for option in choices.same_options)
    chosen = weights[np.arange(len(least))[:, None], (least[:, None] + shifts).clip(0, options[-1])]
    several = least < greatest
    ranges = least[several, None] + shifts, greatest[several, None] + shifts
    chosen[several] = _times_read(*ranges, options) @ weights[several]
    every = _times_read(shifts, options[-1] + shifts, options) @ weights
    between = np.maximum(1 - abs(exact[:, None] - shifts), 0).astype(np.float32)
    return np.asarray(between @ (chosen / every))


def _times_read(first: Ints, last: Ints, options: Ints) -> Floats:
    """How often each option's value stands for a place from `first` to `last`, once shifted."""
    lowest, highest = np.array([np.r_[-OPEN, options[1:]], np.r_[options[:-1], OPEN]], np.float32)
    start, end = np.array([first, last], np.float32)[..., None]
    return np.asarray((np.minimum(end, highest) - np.maximum(start, lowest) + 1).clip(0))
