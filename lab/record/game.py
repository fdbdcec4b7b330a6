"""One game as the record holds it: who sits where, and every move so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import shake_256
from typing import Any

from design import Treatment
from design.games import GameSettings, Step
from design.games.missing import MissingGame
from solver.rules import CHANCE, SIDES, move_seen_by


@dataclass(eq=False)
class Game:
    id: str
    number: int
    """Its place among its players' games in this part, from 1. Practice counts apart."""
    practice: bool
    treatment: Treatment
    seats: tuple[str | None, ...]
    """The participant in each seat, or None for a computer by design."""
    part: int = 1
    start: Any = None
    """The position that the design assigned, if any."""
    steps: list[Step] = field(default_factory=list)
    played_out: list[Any] = field(default_factory=list)
    """After a person's single turn: the seat, the move and the dice of each step to the end."""

    def __post_init__(self) -> None:
        full = self.treatment.game
        self.settings: GameSettings = full.for_practice() if self.practice else full
        self.moves_by_seat = [0] * len(self.seats)
        self.stand_ins: set[int] = set()
        """The seats that a computer took over before the game ended."""
        self.resigned: int | None = None
        """The seat that gave up."""
        self._revealed = 0
        self._seen: dict[int, list[Step]] = {}
        self.state: Any = None
        self.awaited: tuple[int, ...] = ()
        self.problem = full.problem if isinstance(full, MissingGame) else ""
        """Why today's rules cannot replay this game. Its later steps then have no states."""
        if not self.problem:
            self.rules = self.settings.rules
            self.state = self.settings.first_state(self.start)
            self.awaited = self.rules.movers(self.state)

    @property
    def over(self) -> bool:
        return not self.awaited

    @property
    def last_state(self) -> Any:
        state = self.state
        for seat, move, faces in self.played_out:
            state = self.rules.apply(state, seat, move, faces)
        return state

    @property
    def winners(self) -> tuple[int, ...]:
        if self.resigned is None:
            return self.rules.winners(self.last_state)
        return tuple(seat for seat in range(len(self.seats)) if seat != self.resigned)

    def legal_moves(self, seat: int) -> Sequence[str]:
        return () if self.over else self.rules.legal_moves(self.state, seat)

    @property
    def public_steps(self) -> list[Step]:
        """Moves made at the same time stay sealed until the last of them is in."""
        return self.steps if self._revealed == len(self.steps) else self.steps[: self._revealed]

    def steps_seen_by(self, seat: int) -> list[Step]:
        """The public steps, without what the rules keep from this seat."""
        seen, rules = self._seen.setdefault(seat, []), self.rules
        for step in self.public_steps[len(seen) :]:
            move = move_seen_by(
                rules, step.before, step.seat, step.move, step.faces, step.after, seat
            )
            before, after = rules.seen_by(step.before, seat), rules.seen_by(step.after, seat)

            private = step if step.seat == seat else step._replace(forgone=(), advice="")
            seen.append(private._replace(move=move, before=before, after=after))
        return seen

    def add(self, step: Step) -> None:
        self.steps.append(step)
        if len(self.awaited) == 1:
            self._revealed = len(self.steps)
        if step.seat != CHANCE:
            self.moves_by_seat[step.seat] += 1
        self.state = step.after
        self.awaited = () if self.problem else self.rules.movers(self.state)


def roll_dice(
    seed: str, game: str, step: int, dice: int, faces: Sequence[int] = range(1, SIDES + 1)
) -> tuple[int, ...]:
    """The dice of a game's `step`-th move, from 0: the digits of a hash of the secret seed.

    The same move always gets the same dice, so a retry or a restart cannot re-roll one.
    """
    sides = len(faces)
    bytes_a_die = (sides.bit_length() + 7) // 8
    digest = shake_256(f"{seed}/{game}/{step}".encode()).digest(16 + dice * bytes_a_die)
    number = int.from_bytes(digest)
    return tuple(faces[number // sides**place % sides] for place in range(dice))
