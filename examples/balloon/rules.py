"""Each pump adds a point to a balloon, until the player collects them or the balloon bursts.

A balloon is equally likely to burst at each pump from the first to its `capacity`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from solver.rules import FORFEIT, check_move

PUMP, COLLECT = "pump", "collect"


class State(NamedTuple):
    pumps: int = 0
    done: tuple[tuple[int, bool], ...] = ()
    """For each finished balloon: its pumps, and whether it was lost."""

    @property
    def points(self) -> int:
        return sum(pumps for pumps, lost in self.done if not lost)


@dataclass(frozen=True)
class Balloons:
    balloons: int
    capacity: int
    in_advance: bool
    players: int = 1

    def start(self) -> State:
        return State()

    def movers(self, state: State) -> tuple[int, ...]:
        return (0,) if len(state.done) < self.balloons else ()

    def legal_moves(self, state: State, seat: int) -> Sequence[str]:
        if seat not in self.movers(state):
            return ()
        if self.in_advance:
            return [f"{PUMP} {pumps}" for pumps in range(self.capacity + 1)]
        return (PUMP, COLLECT)

    def dice_needed(self, state: State, move: str) -> int:
        return int(move.startswith(PUMP))

    def faces(self, state: State, move: str) -> Sequence[int]:
        """The die shows how many more pumps would burst the balloon."""
        return range(1, self.capacity - state.pumps + 1)

    def apply(self, state: State, seat: int, move: str, faces: Sequence[int] = ()) -> State:
        check_move(self, state, seat, move, faces)
        if move in (COLLECT, FORFEIT):
            return State(0, (*state.done, (state.pumps, move == FORFEIT)))
        pumps = int(move.split()[1]) if self.in_advance else 1
        burst = faces[0] <= pumps
        if burst or self.in_advance:
            return State(0, (*state.done, (state.pumps + pumps, burst)))
        return state._replace(pumps=state.pumps + 1)

    def winners(self, state: State) -> tuple[int, ...]:
        return () if self.movers(state) else (0,)

    def seen_by(self, state: State, seat: int) -> State:
        return state
