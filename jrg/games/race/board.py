"""The race as a page shows it, by any method. Plans, advice and the next die are for one seat."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from design.games import Step
from jrg.games.race.advice import ShownAdvice
from jrg.games.race.settings import RaceSettings
from solver.race.rules import USUAL_DIE, RaceState
from solver.rules import FORFEIT


def race_board(
    settings: RaceSettings, state: RaceState, seat: int, steps: Sequence[Step]
) -> dict[str, Any]:
    turns = _latest_turns(settings.players, steps)
    own_turn = turns[seat]
    advice = _advice(settings, state, seat, own_turn)
    head_start = settings.assigned and not settings.one_turn
    return {
        "goal": settings.goal,
        "method": settings.method,
        "die": settings.die,
        "usual_die": settings.die == USUAL_DIE,
        "states_plans": settings.states_plans,
        "shows_next_die": settings.shows_next_die,
        "advice_kind": settings.advice,
        "advice_timing": settings.advice_timing,
        "start": (steps[0].before if steps else state).scores if head_start else None,
        "one_turn": settings.one_turn,
        "scores": state.scores,
        "mover": state.mover,
        "turn_total": state.turn_total,
        "turn": state.turn,
        "turns": [_turn(turn) if turn else None for turn in turns],
        "plan": _plan(state, seat, own_turn),
        "next_face": own_turn[-1].forgone[0] if own_turn and own_turn[-1].forgone else None,
        "advice": advice and asdict(advice),
    }


def _latest_turns(players: int, steps: Sequence[Step]) -> list[list[Step]]:
    """The steps of each seat's latest turn, with those that chance made for it."""
    turns: list[list[Step]] = [[] for _ in range(players)]
    for step in reversed(steps):
        turn = turns[step.before.mover]
        if turn and turn[0].before.turn != step.before.turn:
            break
        turn.append(step)
    return [turn[::-1] for turn in turns]


def _turn(steps: list[Step]) -> dict[str, Any]:
    """Its dice, how it ended or stands, and its points."""
    last, mover = steps[-1], steps[-1].before.mover
    if last.after.turn == last.before.turn:
        end, points = "at_stake", last.after.turn_total
    else:
        points = last.after.scores[mover] - last.before.scores[mover]
        end = "forfeit" if last.move == FORFEIT else "banked" if points else "bust"
    return {
        "turn": last.before.turn,
        "faces": [face for step in steps for face in step.faces],
        "end": end,
        "points": points,
    }


def _plan(state: RaceState, seat: int, own_turn: list[Step]) -> int:
    """The seat's latest plan, or 0. It goes when the next is due, which it would anchor."""
    if state.mover == seat:
        return state.plan
    return int(own_turn[0].after.plan) if own_turn else 0


def _advice(
    settings: RaceSettings, state: RaceState, seat: int, own_turn: list[Step]
) -> ShownAdvice | None:
    """On the choice at hand, or on the seat's last move if advice comes afterwards."""
    if settings.advice_timing == "before":
        return settings.advice_on(state) if state.mover == seat else None
    own_moves = [step for step in own_turn if step.seat == seat]
    if not own_moves or own_moves[-1].move == FORFEIT:
        return None
    return settings.advice_on(own_moves[-1].before)
