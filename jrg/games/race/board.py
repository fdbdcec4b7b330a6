"""The race as a page shows it, by either method."""

from collections.abc import Sequence
from typing import Any

from design.games import Step
from jrg.games.race.settings import RaceSettings
from solver.race.rules import BUST, RaceState
from solver.rules import FORFEIT


def race_board(
    settings: RaceSettings, state: RaceState, seat: int, steps: Sequence[Step]
) -> dict[str, Any]:
    return {
        "goal": settings.goal,
        "scores": state.scores,
        "mover": state.mover,
        "turn_total": state.turn_total,
        "turns": _latest_turns(settings.players, steps),
    }


def _latest_turns(players: int, steps: Sequence[Step]) -> list[dict[str, Any] | None]:
    """Each seat's latest turn: its dice, how it ended or stands, and its points."""
    turns: dict[int, dict[str, Any]] = {}
    for step in reversed(steps):
        turn = turns.setdefault(step.seat, {"turn": step.before.turn, "faces": (), **_end(step)})
        if turn["turn"] != step.before.turn:
            break
        turn["faces"] = step.faces + turn["faces"]
    return [turns.get(seat) for seat in range(players)]


def _end(step: Step) -> dict[str, Any]:
    if step.after.turn == step.before.turn:
        return {"end": "at_stake", "points": step.after.turn_total}
    end = "forfeit" if step.move == FORFEIT else "bust" if BUST in step.faces else "banked"
    return {"end": end, "points": step.after.scores[step.seat] - step.before.scores[step.seat]}
