"""Free roll in which each turn opens by naming a total, which binds nobody."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from solver.race.rules import Race, RaceState, option_in
from solver.rules import FORFEIT, Player, check_move


@dataclass(frozen=True)
class StatedPlanRace:
    """The rules of `race`, with the move "plan N" before each turn.

    A state's `plan` is the total stated for the turn, or 0 until the mover has stated one.
    """

    race: Race

    @cached_property
    def by_plan(self) -> Race:
        """The race in which such a plan would bind."""
        return replace(self.race, method="plan")

    @property
    def players(self) -> int:
        return self.race.players

    def start(self, scores: Sequence[int] | None = None) -> RaceState:
        return self.race.start(scores)

    def movers(self, state: RaceState) -> tuple[int, ...]:
        return self.race.movers(unplanned(state))

    def legal_moves(self, state: RaceState, seat: int) -> tuple[str, ...]:
        return (self.race if state.plan else self.by_plan).legal_moves(unplanned(state), seat)

    def dice_needed(self, state: RaceState, move: str) -> int:
        return self.race.dice_needed(state, move)

    def faces(self, state: RaceState, move: str) -> range:
        return self.race.faces(state, move)

    def apply(self, state: RaceState, seat: int, move: str, faces: Sequence[int] = ()) -> RaceState:
        check_move(self, state, seat, move, faces)
        if not state.plan and move != FORFEIT:
            return state._replace(plan=option_in(move))
        after = self.race.apply(unplanned(state), seat, move, faces)
        return after._replace(plan=state.plan) if after.turn == state.turn else after

    def winners(self, state: RaceState) -> tuple[int, ...]:
        return self.race.winners(state)

    def seen_by(self, state: RaceState, seat: int) -> RaceState:
        return self.race.seen_by(state, seat)


def unplanned(state: RaceState) -> RaceState:
    """The state as free roll's own rules and players know it."""
    return state._replace(plan=0)


def stating(planner: Player[RaceState], roller: Player[RaceState]) -> Player[RaceState]:
    """A player who states the plan that `planner` would be bound to, and rolls as `roller` does."""

    def move(state: RaceState, seat: int, chance: Random) -> str:
        return (roller if state.plan else planner)(unplanned(state), seat, chance)

    return move
