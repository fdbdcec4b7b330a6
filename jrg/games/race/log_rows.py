"""The race's own columns in the decision log."""

from typing import Any

from design.games import Step
from jrg.games.race.settings import RaceSettings
from solver.race.die import die_text
from solver.race.rules import option_in


def row(settings: RaceSettings, step: Step) -> dict[str, Any] | None:
    state, action = step.before, step.move.split()[0]
    if action == "plan" and settings.states_plans:
        # The rows of the turn that follows carry it.
        return None
    score, *rivals = state.from_mover
    had_a_page = step.actor != "computer"
    return {
        "goal": settings.goal,
        "max_dice": settings.max_dice,
        "turn": state.turn,
        "score": score,
        **{f"rival_{place}": points for place, points in enumerate(rivals, 1)},
        "turn_total": state.turn_total,
        "action": action,
        "dice": option_in(step.move) if action == "commit" else None,
        "method": settings.method,
        "die": die_text(settings.die, " "),
        "plan": option_in(step.move) if action == "plan" else state.plan or None,
        "next_face": step.forgone[0] if step.forgone and had_a_page else None,
        "assigned": int(settings.assigned),
        "advice": _advice(settings, step) or None if had_a_page else None,
    }


def _advice(settings: RaceSettings, step: Step) -> str:
    """Formats 1 and 2 did not store it, so for their sessions the game is solved again."""
    return settings.advice_given(step.before, step.move) if step.advice is None else step.advice
