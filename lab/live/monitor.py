"""What the experimenter sees of a running session, and can do to it."""

from collections.abc import Mapping
from typing import Any

from design import pay
from design.flags import flags_of
from design.outcome import Outcome
from lab.live import admission, lobby, questions
from lab.live.session import SILENCE, LiveSession
from lab.record.game import Game
from lab.record.session import Session
from lab.record.subject import Stage, Subject

_GONE_SECONDS = 120
"""A browser wakes a hidden tab only once a minute."""


def monitor_view(live: LiveSession) -> dict[str, Any]:
    state, design = live.state, live.design
    earned = {s.code: pay.total(s.earnings(design)) for s in state.subjects.values()}
    return {
        "paused": state.paused,
        "closed": state.closed,
        "rehearsal": None if state.demo else state.rehearsal,
        "missing_code": live.missing_code,
        "idle_settings": design.idle_settings(),
        "reading_seconds": lobby.READING_SECONDS,
        "parts": len(design.sequences[0]),
        "slots": state.slots,
        "cost": design.currency + design.written(sum(earned.values(), pay.ZERO)),
        "games": [
            _game_row(live, game)
            for game in state.running.values()
            if not (game.practice or game.problem)
        ],
        "subjects": [
            _subject_row(live, subject) | {"earned": design.written(earned[subject.code])}
            for subject in state.subjects.values()
        ],
    }


def command(live: LiveSession, message: Mapping[str, Any]) -> None:
    action = message.get("type")
    if action in ("pause", "resume"):
        live.record("paused", paused=action == "pause")
    elif action in ("close", "open"):
        live.record("closed", closed=action == "close")
    elif action in ("mark", "unmark"):
        live.record("marked", rehearsal=action == "mark")
    elif action == "remove":
        subject = live.state.subjects.get(str(message.get("subject")))
        if subject and _removable(live, subject):
            lobby.send_to_payment(live, subject, "experimenter")


def is_done(session: Session, subject: Subject) -> bool:
    """Whether they have reached the last page, so that an export holds all their answers."""
    if subject.saw_earnings or session.format > 1:
        return subject.saw_earnings
    # Format 1 did not record the last page.
    asked = subject.outcome == Outcome.COMPLETED and bool(session.design.survey)
    return subject.stage == Stage.ENDED and (bool(subject.survey) or not asked)


def people_at_work(live: LiveSession) -> int:
    """How many a restart would disturb. A demo is the experimenter's own."""
    lately = [code for code, at in live.last_sign.items() if live.clock.now - at < _GONE_SECONDS]
    state = live.state
    return 0 if state.demo else sum(not is_done(state, state.subjects[code]) for code in lately)


def _in_last_apps(live: LiveSession, subject: Subject) -> bool:
    using = any(admission.may_use(live, subject, app) for app in live.design.apps.after)
    return using and subject.stage == Stage.ENDED and not subject.saw_earnings


def _removable(live: LiveSession, subject: Subject) -> bool:
    taking_part = subject.outcome == Outcome.UNFINISHED and subject.stage != Stage.CONSENT
    return taking_part or _in_last_apps(live, subject)


def _has_a_page_open(live: LiveSession, subject: Subject) -> bool | None:
    """None for those who are done, and need none."""
    if is_done(live.state, subject):
        return None
    return live.clock.now - live.last_sign.get(subject.code, 0.0) < SILENCE


def _name(live: LiveSession, code: str | None) -> str:
    if code is None:
        return "computer"
    subject = live.state.subjects[code]
    name = subject.label or subject.code
    return f"computer for {name}" if subject.replaced else name


def _game_row(live: LiveSession, game: Game) -> dict[str, Any]:
    return {
        "id": game.id,
        "players": [_name(live, code) for code in game.seats],
        "score": game.settings.score_line(game.state),
        "awaited": [_name(live, game.seats[seat]) for seat in game.awaited if seat >= 0],
        "seconds": int(live.awaited_for(game)),
        "fault": live.faults[game][1] if game in live.faults else None,
    }


def _subject_row(live: LiveSession, subject: Subject) -> dict[str, Any]:
    on_live_page = subject.stage in (Stage.PRACTICE, Stage.LOBBY, Stage.GAMES)
    holding_up = subject.stage == Stage.GAMES and subject.between_games and not subject.ready
    game = subject.game
    on_turn = game and not game.practice and game.seats.index(subject.code) in game.awaited
    return {
        "code": subject.code,
        "label": subject.label,
        "treatment": subject.treatment.label if subject.parts else "",
        "part": subject.part,
        "matched": subject.group is not None,
        "in_apps": subject.stage == Stage.APPS or _in_last_apps(live, subject),
        "held": subject.code in live.held,
        "stage": subject.stage,
        "outcome": subject.outcome,
        "done": is_done(live.state, subject),
        "in_survey": bool(questions.due(live, subject)),
        "connected": live.present(subject) if on_live_page else _has_a_page_open(live, subject),
        "game": subject.games_begun,
        "idle": int(live.awaited_for(subject))
        if holding_up and _removable(live, subject)
        else None,
        "quiz_tries": len(subject.quiz),
        "waited": int(lobby.waited(live, subject)),
        "timeouts": subject.timeouts,
        "awaited": int(live.awaited_for(subject.game)) if subject.game and on_turn else None,
        "flags": flags_of(subject.signs),
        "fault": live.app_errors.get(subject.code) if _removable(live, subject) else None,
        "removable": _removable(live, subject),
    }
