"""What each move is worth to a player who will play on as well as they can."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from solver.errors import InputError
from solver.race.arrays import Floats, Ints
from solver.race.lotteries import lotteries, reachable_totals
from solver.race.rolling import TIE, best_holds, roll_values
from solver.race.rules import HOLD, ROLL, Race, RaceState

EQUALLY_GOOD: Final = 1e-12
"""Holding counts as best if rolling wins no more than this more often."""
BLOCK: Final = 32
"""Options that are valued at once. They score in a narrow band, so the rest can be skipped."""


@dataclass(frozen=True, eq=False)
class ActionValues:
    """The mover's chances of winning, in every position of a race.

    Scores are from the mover's view: the mover's first, then the next player's, and so on. The
    methods that return arrays take an `(n, players)` array of them, as `scores`.
    """

    race: Race
    win: Floats = field(repr=False)
    """`win[a, b, ..., p]`: as a turn starts, the chance of the player p places after the mover."""

    def action_values(self, scores: Sequence[int], turn_total: int = 0) -> dict[str, float]:
        """The mover's chance of winning after each legal move.

        Parameters
        ----------
        scores
            The banked points, the mover's first.
        turn_total
            The points at stake. Only a player who rolls freely chooses with any.

        Returns
        -------
        dict
            From each move, such as "hold", "commit 6" or "plan 21", to its chance.
        """
        check_position(self.race, scores, turn_total)
        if self.race.turns.lottery:
            return self._by_move(self.option_values([scores])[0])
        hold, roll = (float(values[0, turn_total]) for values in self.turn_values([scores]))
        return {ROLL: roll, HOLD: hold} if turn_total else {ROLL: roll}

    def policy(self, scores: Sequence[int], turn_total: int = 0) -> dict[str, float]:
        """The moves that are played here, each with its probability.

        Parameters
        ----------
        scores, turn_total
            As for `action_values`.
        """
        check_position(self.race, scores, turn_total)
        chances = self.strategy([scores])[0]
        if self.race.turns.lottery:
            moves = self._by_move(chances)
        else:
            moves = {ROLL: 1 - float(chances[turn_total]), HOLD: float(chances[turn_total])}
        return {move: chance for move, chance in moves.items() if chance}

    def move_values(self, state: RaceState) -> dict[str, float]:
        """As `action_values`, by any method.

        Parameters
        ----------
        state
            A state of the rules in which a player is to choose.
        """
        return self.action_values(state.from_mover, self._turn_total(state))

    def best_move(self, state: RaceState) -> str:
        """The move that is played here, or the likelier where two equally good ones are mixed.

        Parameters
        ----------
        state
            A state of the rules in which a player is to choose.
        """
        policy = self.policy(state.from_mover, self._turn_total(state))
        return max(policy, key=policy.__getitem__)

    def strategy(self, scores: ArrayLike) -> Floats:
        """`hold_chances` by free roll, and `option_chances` by commit or plan."""
        return (self.option_chances if self.race.turns.lottery else self.hold_chances)(scores)

    def best_options(self, scores: ArrayLike) -> Ints:
        """`(n,)`: the best number of dice, the best plan, or the least total to hold from.

        A total is one that can occur, or else the points still needed.
        """
        if self.race.turns.lottery:
            return self._best(self.race, self._rows(scores)) + 1
        (hold, roll), goal = self.turn_values(scores), self.race.goal
        totals, need = np.arange(goal), goal - self._rows(scores) % goal
        stops = (hold >= roll - EQUALLY_GOOD) & reachable_totals(self.race)[:goal] & (totals > 0)
        return np.asarray(np.minimum(np.where(stops, totals, goal).min(axis=1), need))

    def turn_values(self, scores: ArrayLike) -> tuple[Floats, Floats]:
        """The values of holding and of rolling: each `(n, goal)`, by turn total.

        Both are 1 where the total reaches the goal. Holding at 0 is passing the turn.
        """
        rows = self._rows(scores)
        return self._held(rows, 1.0), roll_values(self.race, self._table, rows)

    def hold_chances(self, scores: ArrayLike) -> Floats:
        """The chance of holding: `(n, goal)`, by turn total."""
        return best_holds(self.race, self._table, self._rows(scores))

    def option_values(self, scores: ArrayLike) -> Floats:
        """The value of each of `race.turns.options`: `(n, options)`, with column 0 for option 1.

        Options that are the same lottery have exactly the same value. By free roll it is the value
        of binding oneself to the total.
        """
        return self._option_values(self.race, self._rows(scores))

    def option_chances(self, scores: ArrayLike) -> Floats:
        """The chance of taking each option: `(n, options)`.

        Of plans that are the same lottery, it names the total that can occur, or the points needed.
        """
        return self._option_chances(self.race, self._rows(scores))

    def dice_values(self, scores: ArrayLike) -> Floats:
        """The values of committing: `(n, max_dice)`, with column d - 1 for d dice."""
        return self._option_values(replace(self.race, method="commit"), self._rows(scores))

    def dice_chances(self, scores: ArrayLike) -> Floats:
        """The chance of each commitment: `(n, max_dice)`."""
        if self.race.turns.in_dice:
            return self.option_chances(scores)
        return self._option_chances(replace(self.race, method="commit"), self._rows(scores))

    @property
    def _table(self) -> Floats:
        return self.win.reshape(-1, self.race.players)

    def _rows(self, scores: ArrayLike) -> Ints:
        """For each position, the table's row for the state that follows a bust."""
        players = self.race.players
        return _positions(self.race, scores) @ self.race.goal ** (-np.arange(players) % players)

    def _held(self, rows: Ints, past_goal: float) -> Floats:
        """`[i, k]`: the mover's chance after banking k points."""
        goal, players = self.race.goal, self.race.players
        places = ((rows + 1) * players - 1)[:, None] + np.arange(goal) * players
        held = self.win.ravel().take(places, mode="clip")
        np.putmask(held, np.arange(goal) >= (goal - rows % goal)[:, None], past_goal)
        return held

    def _turn_wins(self, race: Race, rows: Ints) -> tuple[Floats, Floats]:
        """`[i, distinct option]`: the chance of scoring and then winning, and of scoring."""
        options, held = lotteries(race), self._held(rows, 0.0)
        need, distinct = race.goal - rows % race.goal, options.distinct
        wins = options.wins.T[need].take(distinct, axis=1)
        for first in range(0, len(distinct), BLOCK):
            block = distinct[first : first + BLOCK]
            band = slice(options.lowest[block[0]], min(options.highest[block[-1]] + 1, race.goal))
            wins[:, first : first + BLOCK] += held[:, band] @ options.chances[block, band].T
        return wins, options.scoring[distinct]

    def _option_values(self, race: Race, rows: Ints) -> Floats:
        wins, scoring = self._turn_wins(race, rows)
        values = wins + (1 - scoring) * self._table[rows, -1:]
        options = np.arange(len(race.turns.options))
        played = self._as_played(race, rows, options[None])
        return np.take_along_axis(values, lotteries(race).distinct.searchsorted(played), axis=1)

    def _best(self, race: Race, rows: Ints, tie: float = TIE) -> Ints:
        """`[i]`: the best option's column. A negative `tie` gives ties to the bolder."""
        (gains, scoring), bust = self._turn_wins(race, rows), self._table[rows, -1:]
        gains -= scoring * (bust * (1 - tie))
        options = lotteries(race)
        useful = options.useful[race.goal - rows % race.goal]
        np.putmask(gains, np.arange(len(scoring)) >= useful[:, None], -np.inf)
        return self._as_played(race, rows, options.distinct[gains.argmax(axis=1), None])[:, 0]

    def _option_chances(self, race: Race, rows: Ints) -> Floats:
        chances = np.zeros((len(rows), len(race.turns.options)))
        chances[np.arange(len(rows)), self._best(race, rows)] = 1
        return chances

    @staticmethod
    def _as_played(race: Race, rows: Ints, columns: Ints) -> Ints:
        """A plan past the goal is played as a plan for the goal. Dice are thrown regardless."""
        if race.turns.in_dice:
            return columns
        return np.minimum(columns, race.goal - 1 - rows[:, None] % race.goal)

    def _by_move(self, values: Floats) -> dict[str, float]:
        return dict(zip(self.race.turns.moves(), values.tolist(), strict=True))

    def _turn_total(self, state: RaceState) -> int:
        if self.race.movers(state) != (state.mover,):
            raise InputError(f"No player has a move to choose in {state}.")
        return state.turn_total


def check_position(race: Race, scores: Sequence[int], turn_total: int) -> None:
    """Raises InputError unless a player could be about to move here."""
    _positions(race, [scores])
    if race.turns.lottery and turn_total != 0:
        raise InputError(
            f"A player who {race.method}s chooses with no turn total: give 0, not {turn_total}."
        )
    most = race.goal - 1 - scores[0]
    if not isinstance(turn_total, Integral) or not 0 <= turn_total <= most:
        raise InputError(
            f"On {scores[0]} points of {race.goal}, the turn total must be a whole number "
            f"from 0 to {most}, not {turn_total}."
        )


def _positions(race: Race, scores: ArrayLike) -> Ints:
    given = np.asarray(scores)
    if given.shape == (0,):
        given = given.reshape(0, race.players)
    if given.ndim != 2 or given.shape[1] != race.players:
        raise InputError(f"A position needs {race.players} scores, one for each player.")
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= race.goal):
        raise InputError(f"To {race.goal}, scores must be whole numbers from 0 to {race.goal - 1}.")
    return given.astype(np.int64, copy=False)
