"""The race's own columns in the decision log."""

from typing import Any

from design.games import Step
from jrg.games.race.advice import ShownAdvice
from jrg.games.race.settings import RaceSettings
from solver.race.die import die_text
from solver.race.rules import option_in
from solver.rules import FORFEIT


def row(settings: RaceSettings, step: Step) -> dict[str, Any] | None:
    state, action = step.before, step.move.split()[0]
    if action == "plan" and settings.states_plans:
        # The rows of the turn that follows carry it.
        return None
    score, *rivals = state.from_mover
    had_a_page = step.actor != "computer"
    advice = _advice_shown(settings, step) if had_a_page else None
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
        "advice": advice and str(advice),
    }


def _advice_shown(settings: RaceSettings, step: Step) -> ShownAdvice | None:
    if step.move == FORFEIT and settings.advice_timing == "after":
        return None
    return settings.advice_on(step.before)
