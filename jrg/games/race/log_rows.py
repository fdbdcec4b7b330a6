"""The race's own columns in the decision log."""

from typing import Any

from design.games import Step
from jrg.games.race.settings import RaceSettings
from solver.race.rules import dice_in


def row(race: RaceSettings, step: Step) -> dict[str, Any]:
    state = step.before
    score, *rivals = state.from_mover
    action = step.move.split()[0]
    return {
        "goal": race.goal,
        "max_dice": race.max_dice,
        "turn": state.turn,
        "score": score,
        **{f"rival_{place}": points for place, points in enumerate(rivals, 1)},
        "turn_total": state.turn_total,
        "action": action,
        "dice": dice_in(step.move) if action == "commit" else None,
        "faces": " ".join(map(str, step.faces)),
    }
