"""The columns that every game's log shares, and the tables about people."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from analysis.logs.people import PARTICIPANTS, QUIZ, SURVEY
from design import pay
from design.codebook import Codebook
from design.games import Step, registry
from lab.record.game import Game
from lab.record.session import Session
from lab.record.subject import Stage, Subject
from solver.rules import CHANCE


class Table(NamedTuple):
    codebook: Codebook
    columns: list[str]
    rows: Iterator[list[Any]]


def decisions(sessions: Sequence[Session], *apps: str) -> Table:
    """The moves made in these apps of one game, a game at a time in the order of play."""
    log = next(game for game in registry.games().values() if apps[0] in game.settings.apps)
    games = [(s, game) for s in sessions for game in s.games.values() if game.settings.app in apps]
    rivals = max((len(game.seats) - 1 for _, game in games), default=1)
    rows = (
        _shared_columns(session, game, step) | dict(log.row(game.settings, step))
        for session, game in games
        for step in game.steps
        if step.seat != CHANCE
    )
    return _table(log.codebook, log.codebook.header(rivals), rows)


def game_codebooks() -> list[Codebook]:
    return [game.codebook for game in registry.games().values()]


def participants(sessions: Sequence[Session]) -> Table:
    questions = (SURVEY + q.name for session in sessions for q in session.design.survey)
    rows = (
        _person(session, subject)
        for session in sessions
        for subject in session.subjects.values()
        if subject.stage != Stage.CONSENT
    )
    return _table(PARTICIPANTS, [*PARTICIPANTS.names, *dict.fromkeys(questions)], rows)


def quiz_answers(sessions: Sequence[Session]) -> Table:
    rows = (
        {"session": session.code, "participant": code, "attempt": attempt, "question": name} | mark
        for session in sessions
        for code, subject in session.subjects.items()
        for attempt, answers in enumerate(subject.quiz, 1)
        for name, mark in answers.items()
    )
    return _table(QUIZ, QUIZ.names, rows)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _table(codebook: Codebook, columns: list[str], rows: Iterator[Mapping[str, Any]]) -> Table:
    return Table(codebook, columns, ([row.get(name) for name in columns] for row in rows))


def _cluster(session: Session, subject: Subject) -> str | None:
    return f"{session.code}-{subject.group.number}" if subject.group else None


def _shared_columns(session: Session, game: Game, step: Step) -> dict[str, Any]:
    member = session.subjects[next(filter(None, game.seats))]
    person = game.seats[step.seat]
    return {
        "session": session.code,
        "treatment": member.treatment.label,
        "cluster": _cluster(session, member) or f"{session.code}-{member.code}",
        "participant": person or f"computer-{session.code}-{game.id}-{step.seat + 1}",
        "game": game.id,
        "game_number": game.number,
        "seat": step.seat + 1,
        "actor": step.actor,
        "stand_in": int(step.actor == "computer" and person is not None),
        "practice": int(game.practice),
        "time": iso_time(step.time),
        "seconds": step.seconds,
    }


def _person(session: Session, subject: Subject) -> dict[str, Any]:
    return {
        "session": session.code,
        "participant": subject.code,
        "treatment": subject.assigned and subject.assigned.label,
        "cluster": _cluster(session, subject),
        "actor": "simulated" if subject.simulated else "human",
        "outcome": str(subject.outcome),
        "quiz_tries": len(subject.quiz),
        "seconds_waited": subject.seconds_waited,
        "games_played": len(subject.results),
        "games_won": sum(line.reason == "won" for line in subject.results),
        "timeouts": subject.timeouts,
        "earnings": pay.total(subject.earnings(session.design)),
        **{SURVEY + name: answer for name, answer in (subject.survey or {}).items()},
    }
