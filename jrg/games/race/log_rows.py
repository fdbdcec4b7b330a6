"""The race's own columns in the decision log."""

from typing import Any

from analysis.race.codebook import DECISIONS
from design.games.race import RaceSettings
from lab.record.game import Step
from solver.race.rules import dice_in

CODEBOOK = DECISIONS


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
