"""What each move is worth to a player who will play on as well as they can."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from solver.errors import InputError
from solver.race.dice import Floats, Ints, commit_reach, score_chances
from solver.race.rules import HOLD, ROLL, Race, commit


@dataclass(frozen=True, eq=False)
class Outlook:
    """Scores are from the mover's view: the mover's first, then the next player's, and so on.

    The batch methods take an `(n, players)` array of them.
    """

    race: Race
    win: Floats = field(repr=False)
    """`win[a, b, ..., p]`: as a turn starts, the chance of the player p places after the mover."""

    def turn_values(self, scores: ArrayLike) -> tuple[Floats, Floats]:
        """The values of holding and of rolling: each `(n, goal)`, by turn total.

        Both are 1 where the total reaches the goal. Holding at 0 is passing the turn.
        """
        from solver.race.values import fill_turn_values

        rows = self._rows(scores)
        hold, roll = np.ones((2, len(rows), self.race.goal))
        fill_turn_values(self._table, rows, hold, roll)
        return hold, roll

    def dice_values(self, scores: ArrayLike) -> Floats:
        """The values of committing: `(n, max_dice)`, with column d - 1 for d dice."""
        from solver.race.values import fill_dice_values

        rows, size = self._rows(scores), (self.race.max_dice, self.race.goal)
        values = np.empty((len(rows), self.race.max_dice))
        fill_dice_values(self._table, rows, score_chances(*size), commit_reach(*size), values)
        return values

    def hold_chances(self, scores: ArrayLike) -> Floats:
        """The chance of holding: `(n, goal)`, by turn total."""
        from solver.race.values import mark_holds

        rows = self._rows(scores)
        chances = np.zeros((len(rows), self.race.goal))
        mark_holds(self._table, rows, chances)
        return chances

    def dice_chances(self, scores: ArrayLike) -> Floats:
        """The chance of each commitment: `(n, max_dice)`."""
        best = self.dice_values(scores).argmax(axis=1)
        return np.asarray(best[:, None] == np.arange(self.race.max_dice), np.float64)

    def strategy(self, scores: ArrayLike) -> Floats:
        """`hold_chances` or `dice_chances`, as the race's method has it."""
        return (self.dice_chances if self.race.method == "commit" else self.hold_chances)(scores)

    def action_values(self, scores: Sequence[int], turn_total: int = 0) -> dict[str, float]:
        """The mover's chance of winning after each legal move."""
        check_position(self.race, scores, turn_total)
        if self.race.method == "commit":
            return _by_dice(self.dice_values([scores])[0])
        hold, roll = (float(values[0, turn_total]) for values in self.turn_values([scores]))
        return {ROLL: roll, HOLD: hold} if turn_total else {ROLL: roll}

    def policy(self, scores: Sequence[int], turn_total: int = 0) -> dict[str, float]:
        """The moves that are played here, each with its probability."""
        check_position(self.race, scores, turn_total)
        chances = self.strategy([scores])[0]
        if self.race.method == "commit":
            moves = _by_dice(chances)
        else:
            moves = {ROLL: 1 - float(chances[turn_total]), HOLD: float(chances[turn_total])}
        return {move: chance for move, chance in moves.items() if chance}

    @property
    def _table(self) -> Floats:
        return self.win.reshape(-1, self.race.players)

    def _rows(self, scores: ArrayLike) -> Ints:
        """For each position, the table's row for the state that follows a bust."""
        players = self.race.players
        return _positions(self.race, scores) @ self.race.goal ** (-np.arange(players) % players)


def check_position(race: Race, scores: Sequence[int], turn_total: int) -> None:
    """Raises InputError unless a player could be about to move here."""
    _positions(race, [scores])
    if race.method == "commit" and turn_total != 0:
        raise InputError(f"A player who commits has no turn total: give 0, not {turn_total}.")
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


def _by_dice(values: Floats) -> dict[str, float]:
    return {commit(dice): value for dice, value in enumerate(values.tolist(), 1)}
