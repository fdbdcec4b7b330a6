"""The rules of the coin game.

Each player has a sheet with a column for each coin. In turn, a player rolls a die and writes it
under a free coin of the current row, scoring the roll times the coin. When the last row is full,
the higher total wins. A player whose time runs out has the roll put on the lowest free coin.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Final, NamedTuple

from solver.errors import IllegalMoveError, InputError, TooLargeError
from solver.rules import CHANCE, FORFEIT, SIDES

Coins = tuple[int, ...]
"""Values in cents, in rising order. Equal coins are allowed."""

US_COINS: Final = (1, 5, 10, 25, 100)
ROLL: Final = "roll"
MOST_COINS: Final = 10
MOST_CENTS: Final = 10_000
MOST_ROWS: Final = 20


def place(column: int) -> str:
    """The move that writes the roll in this column. Columns count from 0, and in moves from 1."""
    return f"column {column + 1}"


def parse_coins(text: str) -> Coins:
    """The coins in a text such as "1,5,10", "1 5 10" or "1+5+10"."""
    words = [word for word in re.split(r"[\s,;+]+", text) if word]
    for word in words:
        if not re.fullmatch(r"[0-9]{1,9}", word):
            raise InputError(f"A coin is a whole number of cents, such as 25, not {word[:20]!r}.")
    return tuple(sorted(map(int, words)))


def joined(coins: Coins) -> str:
    """Plus signs, unlike commas or spaces, make no spreadsheet see a number or a date."""
    return "+".join(map(str, coins))


def without(coins: Coins, coin: int) -> Coins:
    index = coins.index(coin)
    return coins[:index] + coins[index + 1 :]


def coin_name(cents: int) -> str:
    names = {1: "penny", 5: "nickel", 10: "dime", 25: "quarter", 50: "half dollar", 100: "dollar"}
    return names.get(cents, f"{cents}¢ coin" if cents < 100 else f"{dollars(cents)} coin")


def dollars(cents: int) -> str:
    return f"${cents // 100:,}.{cents % 100:02}"


class Placement(NamedTuple):
    roll: int
    column: int


class CoinState(NamedTuple):
    placements: tuple[Placement, ...] = ()
    """Every player's, in the order of play."""
    roll: int = 0
    """The die that waits to be placed, or 0 before it is rolled."""


class Position(NamedTuple):
    """All that bears on a placement, as the mover sees it."""

    roll: int
    free: Coins
    rival_free: Coins = ()
    """In the same row: as many as the mover's if the mover is the first player, else one fewer."""
    row: int = 1
    lead: int = 0
    """The mover's total less the rival's, in cents."""


@dataclass(frozen=True)
class CoinGame:
    coins: Coins = US_COINS
    rows: int = 5
    players: int = 2

    def __post_init__(self) -> None:
        if not self.coins:
            raise InputError("The game needs at least one coin.")
        if len(self.coins) > MOST_COINS:
            raise TooLargeError(f"The limit is {MOST_COINS} coins, not {len(self.coins)}.")
        coins = tuple(sorted(_whole("A coin", coin, MOST_CENTS) for coin in self.coins))
        if sum(coins) > MOST_CENTS:
            raise TooLargeError(f"The coins add up to {sum(coins)}; the limit is {MOST_CENTS}.")
        object.__setattr__(self, "coins", coins)
        object.__setattr__(self, "rows", _whole("rows", self.rows, MOST_ROWS))
        object.__setattr__(self, "players", _whole("players", self.players, 2))

    @property
    def turns(self) -> int:
        return self.players * self.rows * len(self.coins)

    def start(self) -> CoinState:
        return CoinState()

    def movers(self, state: CoinState) -> tuple[int, ...]:
        if len(state.placements) == self.turns:
            return ()
        return (self.seat(state) if state.roll else CHANCE,)

    def legal_moves(self, state: CoinState, seat: int) -> tuple[str, ...]:
        if seat not in self.movers(state):
            return ()
        return (ROLL,) if seat == CHANCE else tuple(map(place, self.free_columns(state, seat)))

    def dice_needed(self, state: CoinState, move: str) -> int:
        return int(move == ROLL)

    def apply(self, state: CoinState, seat: int, move: str, faces: Sequence[int] = ()) -> CoinState:
        legal = self.legal_moves(state, seat)
        if move not in legal and not (move == FORFEIT and legal and seat != CHANCE):
            raise IllegalMoveError(f"Seat {seat} cannot play {move!r} in {state}.")
        dice = self.dice_needed(state, move)
        if len(faces) != dice or not all(1 <= face <= SIDES for face in faces):
            raise IllegalMoveError(f"{move!r} cannot roll the dice {tuple(faces)}.")
        if move == ROLL:
            return CoinState(state.placements, faces[0])
        column = self.free_columns(state, seat)[0 if move == FORFEIT else legal.index(move)]
        return CoinState((*state.placements, Placement(state.roll, column)))

    def winners(self, state: CoinState) -> tuple[int, ...]:
        if self.movers(state):
            return ()
        scores = [self.score(state, seat) for seat in range(self.players)]
        return tuple(seat for seat, score in enumerate(scores) if score == max(scores))

    def seen_by(self, state: CoinState, seat: int) -> CoinState:
        return state

    def seat(self, state: CoinState) -> int:
        """Whose turn it is, even before the die is rolled."""
        return len(state.placements) % self.players

    def row(self, state: CoinState) -> int:
        """The row in play, from 1."""
        return len(state.placements) // (self.players * len(self.coins)) + 1

    def placed(self, state: CoinState, seat: int) -> tuple[Placement, ...]:
        return state.placements[seat :: self.players]

    def score(self, state: CoinState, seat: int) -> int:
        return sum(roll * self.coins[column] for roll, column in self.placed(state, seat))

    def free_columns(self, state: CoinState, seat: int) -> tuple[int, ...]:
        """In the row in play."""
        in_row = self.placed(state, seat)[(self.row(state) - 1) * len(self.coins) :]
        taken = {column for _, column in in_row}
        return tuple(column for column in range(len(self.coins)) if column not in taken)

    def free_coins(self, state: CoinState, seat: int) -> Coins:
        return tuple(self.coins[column] for column in self.free_columns(state, seat))

    def position(self, state: CoinState) -> Position:
        seat = self.seat(state)
        free = self.free_coins(state, seat)
        if self.players == 1:
            return Position(state.roll, free, row=self.row(state))
        lead = self.score(state, seat) - self.score(state, 1 - seat)
        return Position(state.roll, free, self.free_coins(state, 1 - seat), self.row(state), lead)

    def check(self, position: Position) -> None:
        """Raises InputError unless the position fits this game."""
        roll, free, rival_free, row, lead = position
        _whole("The roll", roll, SIDES)
        _whole("The row", row, self.rows)
        if not free:
            raise InputError("The mover needs a free coin.")
        for coins in (free, rival_free):
            if Counter(coins) - Counter(self.coins):
                raise InputError(f"The free coins {coins} are not among the coins {self.coins}.")
        if self.players == 1:
            return
        if len(free) - len(rival_free) not in (0, 1):
            raise InputError(
                f"With {len(free)} coins free, the rival must have {len(free)} or {len(free) - 1}, "
                f"not {len(rival_free)}: the players take turns."
            )
        own, other = (row * sum(self.coins) - sum(coins) for coins in (free, rival_free))
        if not own - SIDES * other <= lead <= SIDES * own - other:
            raise InputError(
                f"A lead of {lead} cents is impossible with these coins filled in row {row}: "
                f"it lies between {own - SIDES * other} and {SIDES * own - other}."
            )


def _whole(name: str, value: object, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}.")
    if int(value) > most:
        raise TooLargeError(f"{name} must be at most {most}, not {value}.")
    return int(value)
