"""Who has joined a class, and how far they are."""

from typing import Any

from design.outcome import Outcome
from lab.live.session import LiveSession
from lab.record.session import Session
from lab.record.subject import Stage, Subject
from lab.texts import fill


def names(session: Session) -> dict[str, str]:
    """By participant code. One who came by a link of oTree's has no nickname, and gets a number."""
    unnamed = session.texts_for(None)["class"]["unnamed"]
    return {
        code: student.label or fill(unnamed, {"number": number})
        for number, (code, student) in enumerate(session.subjects.items(), 1)
    }


def current_students(session: Session) -> list[Subject]:
    """One who has joined again counts as their latest self."""
    return list({s.label or s.code: s for s in session.subjects.values()}.values())


def roster(live: LiveSession) -> dict[str, Any]:
    """It holds no participant's code, and no result."""
    state, named = live.state, names(live.state)
    words = state.texts_for(None)["projector"]
    games = max(sum(part.games for part in parts) for parts in live.design.sequences)
    students = []
    for student in current_students(state):
        doing, own = _doing(live, student), student.all_games if student.group else games
        played = len(student.game_lines)
        students.append(
            {
                "name": named[student.code],
                "doing": doing,
                "text": fill(words[doing], {"game": min(played + 1, own), "last": own}),
                "share": played / own,
            }
        )
    doings = [student["doing"] for student in students]
    counts = {name: doings.count(name) for name in ("playing", "finished")}
    notices = {"paused": state.paused, "closed": state.closed}
    return {
        "students": students,
        "count": fill(words["count"], counts | {"joined": len(students)}),
        "notice": " ".join(words[name] for name, applies in notices.items() if applies),
    }


def _doing(live: LiveSession, student: Subject) -> str:
    if student.outcome != Outcome.UNFINISHED:
        return "finished" if student.outcome == Outcome.COMPLETED else "left"
    if live.has_gone(student):
        return "away"
    return {Stage.LOBBY: "waiting", Stage.GAMES: "playing"}.get(student.stage, "reading")
