"""The balloon task's settings, what its page is sent, and what its log holds."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import Field

from design.games import Column, GameSettings, GameType, Step, log_of

from .rules import Balloons, State


class BalloonSettings(GameSettings):
    name = "balloon"

    pumping: Literal["free", "in advance"] = "free"
    balloons: int = Field(default=5, ge=1, le=100)
    capacity: int = Field(default=32, ge=2, le=1000)

    @property
    def rules(self) -> Balloons:
        return Balloons(self.balloons, self.capacity, self.pumping == "in advance")

    @property
    def label(self) -> str:
        return f"balloons to {self.capacity}, {self.pumping}"

    def score_line(self, state: State) -> str:
        return f"{state.points} points after {len(state.done)} balloons"

    def for_practice(self) -> Self:
        return self.model_copy(update={"balloons": min(self.balloons, 2)})

    def points_paid(self, state: State, seat: int) -> int:
        return state.points


def board(game: BalloonSettings, state: State, seat: int, steps: Sequence[Step]) -> dict[str, Any]:
    return {"pumps": state.pumps, "done": state.done, "points": state.points, **game.model_dump()}


def row(game: BalloonSettings, step: Step) -> dict[str, Any]:
    finished = len(step.after.done) > len(step.before.done)
    pumps, lost = step.after.done[-1] if finished else (None, None)
    return {"balloon": len(step.before.done) + 1, "pumps": pumps, "lost": lost}


GAME = GameType(
    settings=BalloonSettings,
    board=board,
    codebook=log_of(
        "balloon",
        Column("balloon", "label", "The balloon's number in its game, from 1."),
        Column("pumps", "whole", "On a balloon's last move: the pumps made, or named."),
        Column("lost", "flag", "On a balloon's last move: 1 if it burst or time ran out."),
    ),
    row=row,
)
