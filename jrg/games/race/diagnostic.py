"""The starts that tell the most about how a person plays, for `starts = "diagnostic"`.

Half are ordinary: a cross-section of the positions that equilibrium players meet, so that the bias
is not measured at extremes alone. The rest are added one at a time, each being the position that
most lowers the chance of mistaking one rule of behaviour for another. That chance is the bound of
Bhattacharyya (1943, Bulletin of the Calcutta Mathematical Society 35), exp(-d²/8), where d is the
distance between two rules' aims in units of a subject's noise.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import ceil
from random import Random

import numpy as np

from analysis.behaviour.rules import BUILT_IN, RANDOM
from analysis.behaviour.turns import Floats, Ints, Mask, Positions, Turns, neutral_aim
from solver import Race, solve
from solver.errors import InputError

_MOST_CANDIDATES = 10_000
_ORDINARY_GAMES = 200
_APART = 0.06
"""The least distance between two starts, as a share of the goal."""
_NOISE = 0.2
"""A subject's noise, as a share of the neutral aim: 4 points with the usual die."""


def diagnostic_starts(races: Sequence[Race], count: int = 24) -> tuple[tuple[int, ...], ...]:
    """At most `count` starts, as scores by seat, for a person in the first seat.

    `races` are one game by each method of the design. At every start, a person can stop too early
    and too late by each of them. The same races always give the same starts.
    """
    return _starts(tuple(sorted(set(races), key=repr)), count)


@lru_cache(maxsize=16)
def _starts(races: tuple[Race, ...], count: int) -> tuple[tuple[int, ...], ...]:
    race = races[0]
    if len({(each.players, each.goal) for each in races}) > 1:
        raise InputError("Diagnostic starts need one goal and one number of players.")
    step = ceil(race.goal / _MOST_CANDIDATES ** (1 / race.players))
    grid = step * np.indices((ceil(race.goal / step),) * race.players).reshape(race.players, -1).T
    met = _met_in_play(race)
    met, grid = (scores[_two_sided(races, scores)] for scores in (met, grid))
    if not len(grid):
        raise InputError(
            f"In a race to {race.goal}, there is no position at which one can stop both too early "
            "and too late. Raise the goal, or list the starts."
        )
    ordinary = _cross_section(met, count // 2)
    chosen = _add_telling(races, np.vstack([ordinary, grid]), len(ordinary), count)
    return tuple(sorted(map(tuple, chosen.tolist())))


def _two_sided(races: Sequence[Race], scores: Ints) -> Mask:
    """Where the best aim is a die or more from both ends, so that an error either way shows."""
    fit = np.ones(len(scores), bool)
    for race in races:
        positions, die = Positions(solve(race), scores), race.points_per_die
        aim = positions.benchmark
        fit &= positions.interior & (aim >= 2 * die) & (aim + die <= positions.needed)
    return fit


def _met_in_play(race: Race) -> Ints:
    """The scores, the mover's first, at every turn of some games between equilibrium players."""
    solution, chance = solve(race), Random(0)
    states, met = [race.start()] * _ORDINARY_GAMES, []
    while states := [state for state in states if race.movers(state)]:
        scores = [state.from_mover for state in states]
        met += scores
        for game, best in enumerate(solution.best_options(scores).tolist()):
            state = states[game]
            while state.turn == states[game].turn:
                seat = race.movers(state)[0]
                move = "roll" if state.plan else race.turns.move(best, state.turn_total)
                faces = chance.choices(race.faces(state, move), k=race.dice_needed(state, move))
                state = race.apply(state, seat, move, faces)
            states[game] = state
    return np.array(met)


def _cross_section(met: Ints, count: int) -> Ints:
    """The middle position of each of `count` equal slices, from far behind to far ahead."""
    by_lead = met[np.argsort(met[:, 0] - met[:, 1:].max(axis=1), kind="stable")]
    slices = [part for part in np.array_split(by_lead, max(count, 1))[:count] if len(part)]
    # Slices take turns to give an early position, one from the middle of a game and a late one.
    picked = [
        part[np.argsort(part.sum(axis=1), kind="stable")[len(part) * (2 * (number % 3) + 1) // 6]]
        for number, part in enumerate(slices)
    ]
    return np.unique(np.array(picked, np.int64).reshape(-1, met.shape[1]), axis=0)


def _add_telling(races: Sequence[Race], scores: Ints, given: int, count: int) -> Ints:
    """The first `given` positions, and then those that best tell the rules apart beside them."""
    gaps, seen = (np.vstack(rows) for rows in zip(*(_gaps(r, scores) for r in races), strict=True))
    moments = np.stack([seen, seen * gaps, seen * gaps**2])
    chosen = list(range(given))
    while len(chosen) < count:
        weight, total, squares = moments + moments[..., chosen].sum(axis=-1, keepdims=True)
        # Each subject has a level of their own, so only a gap that varies tells two rules apart.
        confusion = np.exp(-(squares - total**2 / weight) / 8).sum(axis=0).round(9)
        # Neighbouring positions would be one question asked twice.
        distance = np.abs(scores[:, None] - scores[chosen]).max(axis=2)
        new = (distance >= _APART * races[0].goal).all(axis=1)
        if not new.any():
            break
        chosen.append(int(np.where(new, confusion, np.inf).argmin()))
    return scores[chosen]


def _gaps(race: Race, scores: Ints) -> tuple[Floats, Floats]:
    """For each pair of rules and position: the gap between their aims, and its chance to show."""
    unknown, rows = np.full(len(scores), np.nan), np.arange(len(scores))
    turns = Turns(Positions(solve(race), scores), rows, unknown, unknown, np.ones_like(rows))
    variants: dict[str, list[Floats]] = {}
    for rule in BUILT_IN:
        if rule.name != RANDOM and not rule.counts_dice:
            variants.setdefault(rule.name, []).append(rule.aims(turns))
    aims = [np.minimum(np.mean(each, axis=0), turns.needed) for each in variants.values()]
    first, second = np.array(list(combinations(aims, 2))).transpose(1, 0, 2)
    # In free roll, a bust on the way hides the aim.
    dice = 0 if race.turns.lottery else (first + second) / 2 / race.points_per_die
    seen = np.broadcast_to((1 - race.bust_chance) ** dice, first.shape)
    return (first - second) / (_NOISE * neutral_aim(race)), seen
