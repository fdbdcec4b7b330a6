"""One game as the record holds it: who sits where, and every move so far."""

from dataclasses import dataclass, field
from hashlib import shake_256

from design.games import GameSettings, Step
from solver.rules import CHANCE, SIDES


@dataclass(eq=False)
class Game:
    id: str
    number: int
    """Its place among its players' games, from 1. Practice counts apart."""
    practice: bool
    settings: GameSettings
    seats: tuple[str | None, ...]
    """The participant in each seat, or None for a computer by design."""
    steps: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rules = self.settings.rules
        self.state = self.rules.start()
        self.awaited = self.rules.movers(self.state)
        self.moves_by_seat = [0] * len(self.seats)
        self._revealed = 0

    @property
    def over(self) -> bool:
        return not self.awaited

    @property
    def public_steps(self) -> list[Step]:
        """Moves made at the same time stay sealed until the last of them is in."""
        return self.steps if self._revealed == len(self.steps) else self.steps[: self._revealed]

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if len(self.awaited) == 1:
            self._revealed = len(self.steps)
        if step.seat != CHANCE:
            self.moves_by_seat[step.seat] += 1
        self.state = step.after
        self.awaited = self.rules.movers(self.state)


def roll_dice(seed: str, game: str, step: int, dice: int) -> tuple[int, ...]:
    """The dice of a game's `step`-th move, from 0: digits in base six of a hash of the secret seed.

    The same move always gets the same dice, so a retry or a restart cannot re-roll one.
    """
    number = int.from_bytes(shake_256(f"{seed}/{game}/{step}".encode()).digest(16 + dice))
    return tuple(number // SIDES**place % SIDES + 1 for place in range(dice))
