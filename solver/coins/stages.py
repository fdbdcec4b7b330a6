"""The two-player game's states: a stage of the two sheets, and the first player's lead.

Coins are divided by their greatest common divisor, which changes no winner. A stage keeps only the
leads that can arise and that leave the game open: about half of those that can arise.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from math import gcd
from typing import Final, NamedTuple

from solver.coins.rules import CoinGame, Coins, Position, without
from solver.errors import InputError, TooLargeError
from solver.rules import SIDES

MOST_STAGES: Final = 125_000
MOST_STATES: Final = 125_000_000
"""Eight bytes each, so a gigabyte."""


class SheetsStage(NamedTuple):
    """The row, from 1, and each player's free coins in it."""

    row: int
    first: Coins
    second: Coins

    @property
    def seat(self) -> int:
        return len(self.second) - len(self.first)

    @property
    def free(self) -> Coins:
        """The mover's."""
        return self.second if self.seat else self.first

    @property
    def sign(self) -> int:
        """What a point scored by the mover adds to the first player's lead."""
        return 1 - 2 * self.seat


class Stages:
    def __init__(self, game: CoinGame) -> None:
        if game.players != 2:
            raise InputError("Playing to win takes two players.")
        self.unit = gcd(*game.coins)
        self.coins = tuple(coin // self.unit for coin in game.coins)
        self.rows = game.rows
        self.start = SheetsStage(1, self.coins, self.coins)
        self.end = SheetsStage(self.rows + 1, self.coins, self.coins)
        sizes = range(len(self.coins) + 1)
        self._subsets = [sorted(set(combinations(self.coins, size))) for size in sizes]

    def __len__(self) -> int:
        counts = [len(subsets) for subsets in self._subsets]
        return self.rows * sum(n * (n + fewer) for fewer, n in pairwise(counts))

    def by_turn(self) -> Iterator[list[SheetsStage]]:
        """The stages of each turn, in the order of play."""
        for row in range(1, self.rows + 1):
            for size in range(len(self.coins), 0, -1):
                for firsts in (self._subsets[size], self._subsets[size - 1]):
                    yield [SheetsStage(row, a, b) for a in firsts for b in self._subsets[size]]

    def after(self, stage: SheetsStage, coin: int) -> SheetsStage:
        row, first, second = stage
        if not stage.seat:
            return SheetsStage(row, without(first, coin), second)
        if first:
            return SheetsStage(row, first, without(second, coin))
        return SheetsStage(row + 1, self.coins, self.coins)

    def leads(self, stage: SheetsStage) -> range:
        """The open leads. Any lower that can arise is a sure loss, and any higher a sure win."""
        row_sum = sum(self.coins)
        filled_1 = stage.row * row_sum - sum(stage.first)
        filled_2 = stage.row * row_sum - sum(stage.second)
        left_1, left_2 = self.rows * row_sum - filled_1, self.rows * row_sum - filled_2
        low = max(filled_1 - SIDES * filled_2, left_2 - SIDES * left_1)
        high = min(SIDES * filled_1 - filled_2, SIDES * left_2 - left_1)
        return range(low, high + 1)

    def locate(self, position: Position) -> tuple[SheetsStage, int]:
        """The position's stage, and the first player's lead."""
        if position.lead % self.unit:
            raise InputError(f"With these coins, a lead is a multiple of {self.unit} cents.")
        own = tuple(sorted(coin // self.unit for coin in position.free))
        other = tuple(sorted(coin // self.unit for coin in position.rival_free))
        stage = SheetsStage(
            position.row, *((own, other) if len(own) == len(other) else (other, own))
        )
        return stage, stage.sign * position.lead // self.unit

    def position(self, stage: SheetsStage, lead: int, roll: int) -> Position:
        """The inverse of `locate`."""
        first = tuple(coin * self.unit for coin in stage.first)
        second = tuple(coin * self.unit for coin in stage.second)
        own, other = (second, first) if stage.seat else (first, second)
        return Position(roll, own, other, stage.row, stage.sign * lead * self.unit)


@lru_cache(maxsize=64)
def check_size(game: CoinGame) -> None:
    """Raises TooLargeError if the game is too large to solve for winning. Solves nothing."""
    stages = Stages(game)
    if len(stages) > MOST_STAGES:
        size = f"{len(stages):,} ways to part-fill the two sheets, and the limit is {MOST_STAGES:,}"
    elif (
        states := sum(len(stages.leads(stage)) for turn in stages.by_turn() for stage in turn)
    ) > MOST_STATES:
        size = f"{states:,} states, and the limit is {MOST_STATES:,}"
    else:
        return
    raise TooLargeError(
        f"Played to win, this game has {size}. Use fewer or smaller coins, or fewer rows. "
        "With players set to 1, or pay by the score, there is no such limit."
    )
