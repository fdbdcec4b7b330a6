"""The tables about people: one row for each, and one for each answer to the quiz."""

from collections.abc import Sequence
from typing import Any

from analysis.logs.people import PARTICIPANTS, QUIZ, SURVEY, THEN
from design import pay
from lab.logs.apps import covariates
from lab.logs.tables import ExportTable, cluster_of
from lab.record.session import Session
from lab.record.subject import Stage, Subject

RIGHT = "right_"
"""Starts the column that says whether a survey question was answered rightly."""


def participants(sessions: Sequence[Session]) -> ExportTable:
    questions = [SURVEY + q.name for session in sessions for q in session.design.survey]
    rows = [
        _person(session, subject)
        for session in sessions
        for subject in session.subjects.values()
        if subject.stage != Stage.CONSENT
    ]
    columns = [*PARTICIPANTS.names, *questions, *(name for row in rows for name in row)]
    return ExportTable.of(PARTICIPANTS, list(dict.fromkeys(columns)), rows)


def quiz_answers(sessions: Sequence[Session]) -> ExportTable:
    rows = (
        {"session": session.code, "participant": code, "part": part, "attempt": attempt}
        | {"question": name, **mark}
        for session in sessions
        for code, subject in session.subjects.items()
        for part, tries in subject.quizzes.items()
        for attempt, answers in enumerate(tries, 1)
        for name, mark in answers.items()
    )
    return ExportTable.of(QUIZ, QUIZ.names, rows)


def _person(session: Session, subject: Subject) -> dict[str, Any]:
    results = subject.results
    ours = {
        "session": session.code,
        "participant": subject.code,
        "treatment": subject.assigned and subject.assigned.label,
        "order": THEN.join(part.label for part in subject.parts) if session.design.parts else None,
        "cluster": cluster_of(session, subject),
        "actor": "simulated" if subject.simulated else "human",
        "outcome": str(subject.outcome),
        "quiz_tries": sum(map(len, subject.quizzes.values())),
        "seconds_waited": subject.seconds_waited,
        "games_played": len(results),
        "games_won": sum(line.reason == "won" for line in results),
        "timeouts": subject.timeouts,
        "earnings": session.design.written(pay.total(subject.earnings(session.design))),
        **{SURVEY + name: answer for name, answer in subject.survey.items()},
        **{
            RIGHT + question.name: question.is_right(subject.survey[question.name])
            for question in session.design.survey
            if question.answer and question.name in subject.survey
        },
    }
    return ours | {
        f"participant_{name}" if name in ours else name: value
        for name, value in covariates(subject).items()
    }
