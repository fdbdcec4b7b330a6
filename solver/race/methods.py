"""The methods of the race: the ways in which a player chooses how far a turn goes.

By every method a player settles on an *option*: a number of dice, or a turn total. By commit and
plan the option binds, so the turn is one choice among lotteries over its score. By free roll the
player chooses again after each die, and an option is only the total from which they mean to hold.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Final, Literal

Method = Literal["free-roll", "commit", "plan"]

ROLL: Final = "roll"
HOLD: Final = "hold"


def commit(dice: int) -> str:
    """The move that commits to this many dice."""
    return f"commit {dice}"


def plan(total: int) -> str:
    """The move that has the dice rolled until the turn total is this or more."""
    return f"plan {total}"


def option_in(move: str) -> int:
    """The dice or the total that a move names, or 0 if it names none."""
    return int(move.partition(" ")[2] or 0)


def dice_in(move: str) -> int:
    """How many dice a move rolls. A plan rolls none itself: chance's moves follow it."""
    return option_in(move) if move.startswith("commit ") else int(move == ROLL)


@dataclass(frozen=True)
class TurnRules(ABC):
    """How turns are played in one race. Get it as `Race.turns`.

    Parameters
    ----------
    goal, max_dice, points_per_die
        As the race has them.
    """

    goal: int
    max_dice: int
    points_per_die: float

    name: ClassVar[Method]
    title: ClassVar[str]
    lottery: ClassVar[bool]
    """Whether a turn is one choice among `options`, made before any die is thrown."""
    in_dice: ClassVar[bool] = False
    """Whether an option counts dice, which are all thrown at once. Otherwise it is a turn total,
    and dice are thrown one at a time until that total, a bust or the goal."""
    actions: ClassVar[tuple[str, ...]]
    """The first word of each move that a player makes, which is the log's `action`."""
    column: ClassVar[str | None]
    """The log's column for the option that a move names."""

    @property
    def options(self) -> range:
        """The options, from 1. A total past the points still needed goes for the goal."""
        return range(1, (self.max_dice if self.in_dice else self.goal) + 1)

    @property
    def step(self) -> float:
        """The points between one option's aim and the next one's."""
        return self.points_per_die if self.in_dice else 1.0

    @property
    def aims(self) -> tuple[float, ...]:
        """Each option's aim in points: its total, or its dice at the mean scoring face."""
        return tuple(option * self.step for option in self.options)

    def nearest(self, aim: float) -> int:
        """The option whose aim is nearest to this many points."""
        return min(max(round(aim / self.step), 1), len(self.options))

    @abstractmethod
    def move(self, option: int, turn_total: int = 0) -> str:
        """The move, at this turn total, of a player who has settled on this option."""

    @abstractmethod
    def moves(self, turn_total: int = 0) -> tuple[str, ...]:
        """The moves that a player may choose from at this turn total."""


class FreeRoll(TurnRules):
    """A turn opens with a roll. After each die that scores, the player holds or rolls again."""

    name = "free-roll"
    title = "Free roll"
    lottery = False
    actions = (ROLL, HOLD)
    column = None

    def move(self, option: int, turn_total: int = 0) -> str:
        return HOLD if turn_total >= max(option, 1) else ROLL

    def moves(self, turn_total: int = 0) -> tuple[str, ...]:
        return (ROLL, HOLD) if turn_total else (ROLL,)


class _Lottery(TurnRules):
    lottery = True

    def move(self, option: int, turn_total: int = 0) -> str:
        return f"{self.actions[0]} {option}"

    def moves(self, turn_total: int = 0) -> tuple[str, ...]:
        return self._moves

    @cached_property
    def _moves(self) -> tuple[str, ...]:
        return tuple(map(self.move, self.options))


class Commit(_Lottery):
    """The player names a number of dice and rolls them together. Any bust scores nothing."""

    name = "commit"
    title = "Commit"
    in_dice = True
    actions = ("commit",)
    column = "dice"


class Plan(_Lottery):
    """The player names a turn total. Chance rolls until that total, a bust or the goal."""

    name = "plan"
    title = "Plan"
    actions = ("plan",)
    column = "plan"


TURN_RULES: Final[dict[str, type[TurnRules]]] = {
    rules.name: rules for rules in (FreeRoll, Commit, Plan)
}
METHODS: Final = tuple(rules.name for rules in TURN_RULES.values())
