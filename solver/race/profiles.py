"""Exact win probabilities of any strategies, and the best response to any.

A strategy is a name from `solver.race.strategies`, or a function from an `(n, players)` array of
scores, the mover's first, to probabilities:

- free roll: `(n, goal)`, of holding at each turn total. Column 0 is ignored, since a turn opens
  with a roll, and so are totals that reach the goal;
- commit: `(n, max_dice)`, of each number of dice;
- plan: `(n, goal)`, of each total from 1.

It is called many times, and from several threads.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solver.errors import InputError
from solver.race.action_values import ActionValues
from solver.race.arrays import Floats, Ints
from solver.race.certificate import certify, evaluate
from solver.race.rules import Race
from solver.race.size import check_size
from solver.race.strategies import Strategy, named_strategy

Profile = Sequence[str | Strategy]
"""A strategy for each seat."""


@dataclass(frozen=True, eq=False)
class Response(ActionValues):
    """One seat's best reply. `win[..., p]` is its chance when it sits p places after the mover."""

    seat: int

    @property
    def start(self) -> float:
        """Its chance of winning when the game starts."""
        return float(self._table[0, self.seat])


def win_probabilities(race: Race, profile: Profile) -> tuple[float, ...]:
    """Each seat's exact chance of winning when the game starts.

    Parameters
    ----------
    race
        The game.
    profile
        A strategy for each seat: a name, or a function.

    Returns
    -------
    tuple of float
        By seat.

    Examples
    --------
    >>> round(win_probabilities(Race(), ["hold at 20", "equilibrium"])[0], 4)
    0.4917
    """
    strategies = _resolve(race, profile)
    chances: dict[tuple[int, ...], list[float]] = {}
    by_seat = []
    for seat in range(race.players):
        # Seats that face the same strategies in the same order share a table.
        view = tuple(map(id, _movers(strategies, seat)))
        if view not in chances:
            chances[view] = _chances(race, strategies, seat, respond=False)[0].tolist()
        by_seat.append(chances[view][seat])
    return tuple(by_seat)


def wins_against(race: Race, own: str | Strategy, rivals: str | Strategy) -> tuple[float, ...]:
    """The chance that `own` wins from each seat, when all the other seats play `rivals`.

    Parameters
    ----------
    race
        The game.
    own, rivals
        Strategies: each a name, or a function.

    Returns
    -------
    tuple of float
        By the seat that `own` takes.

    Examples
    --------
    >>> round(wins_against(Race(), "hold at 20", "equilibrium")[0], 4)
    0.4917
    """
    strategies = _resolve(race, [own] + [rivals] * (race.players - 1))
    return tuple(_chances(race, strategies, 0, respond=False)[0].tolist())


def best_response(race: Race, profile: Profile, seat: int = 0) -> Response:
    """The best that `seat` can do while the others keep their strategies.

    Parameters
    ----------
    race, profile
        As for `win_probabilities`.
    seat
        The seat that responds, from 0.

    Returns
    -------
    Response
        Its chance at the `start`, and its action values and strategy as a `Solution` gives them.

    Examples
    --------
    >>> round(best_response(Race(), ["hold at 20", "hold at 20"]).start, 4)
    0.5874
    """
    if seat not in range(race.players):
        raise InputError(f"The seat must be from 0 to {race.players - 1}, not {seat}.")
    win = _chances(race, _resolve(race, profile), seat, respond=True)
    win.flags.writeable = False
    return Response(race, win.reshape((race.goal,) * race.players + (race.players,)), seat)


def exploitability(race: Race, strategy: str | Strategy) -> float:
    """The most that one player could gain, from any state, if everyone played `strategy`.

    Parameters
    ----------
    race
        The game.
    strategy
        A name, or a function.

    Returns
    -------
    float
        A gain in the chance of winning. It is 0, to within rounding, for an equilibrium.

    Examples
    --------
    >>> round(exploitability(Race(), "hold at 20"), 4)
    0.7016
    """
    strategies = _resolve(race, [strategy] * race.players)
    return certify(race, strategies[0], _chances(race, strategies, 0, respond=False))


def _movers(strategies: list[Strategy], seat: int) -> list[Strategy]:
    return [strategies[seat - place] for place in range(len(strategies))]


def _chances(race: Race, strategies: list[Strategy], seat: int, *, respond: bool) -> Floats:
    return evaluate(race, _movers(strategies, seat), respond=respond)


def _resolve(race: Race, profile: Profile) -> list[Strategy]:
    check_size(race)
    if isinstance(profile, str) or len(profile) != race.players:
        raise InputError(f"A profile needs {race.players} strategies, one for each seat.")
    given = list(profile)
    resolved = [
        named_strategy(each, race) if isinstance(each, str) else _checked(each, race)
        for each in given
    ]
    return [resolved[given.index(each)] for each in given]


def _checked(strategy: Strategy, race: Race) -> Strategy:
    turns = race.turns

    def checked(scores: Ints) -> Floats:
        chances: Floats = np.asarray(strategy(scores), np.float64)
        shape = (len(scores), len(turns.options))
        if chances.shape != shape:
            raise InputError(f"A strategy gave an array of shape {chances.shape}, not {shape}.")
        if not (chances.min() >= 0 and chances.max() <= 1):
            raise InputError("A strategy gave a probability that is not from 0 to 1.")
        if not turns.lottery:
            return chances
        totals: Floats = chances.sum(axis=1, keepdims=True)
        if np.abs(totals - 1).max() > 1e-6:
            raise InputError("A strategy's chances for its options must sum to 1.")
        return chances / totals

    return checked
