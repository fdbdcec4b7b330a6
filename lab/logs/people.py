"""The tables about people: one row for each, and one for each answer to the quiz."""

from collections.abc import Sequence
from typing import Any

from analysis.logs.people import PARTICIPANTS, PRICE_LISTS, QUIZ, RIGHT, SURVEY, THEN
from design import pay
from design.flags import SIGNS, flags_of
from lab.logs.apps import covariates
from lab.logs.tables import ExportTable, cluster_of
from lab.record.session import Session
from lab.record.subject import Stage, Subject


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


def price_lists(sessions: Sequence[Session]) -> ExportTable:
    rows = (
        {
            "session": session.code,
            "participant": subject.code,
            "row": row + 1,
            **dict(zip(("first", "second"), made.offer.choose_between, strict=True)),
            "price": price,
            "chosen": made.offer.choose_between[made.answers[row]],
            "drawn": row == made.drawn,
            "played": subject.parts[-1].label,
            "stakes": round(pay.paid_games(session.design, made.offer) * made.offer.stake, 4),
        }
        for session in sessions
        for subject in session.subjects.values()
        if (made := subject.price_list)
        for row, price in enumerate(made.offer.prices)
    )
    return ExportTable.of(PRICE_LISTS, PRICE_LISTS.names, rows)


def _person(session: Session, subject: Subject) -> dict[str, Any]:
    results, parts = subject.results, subject.group.parts if subject.group else subject.parts
    ours = {
        "session": session.code,
        "participant": subject.code,
        "treatment": subject.assigned and subject.assigned.label,
        "order": THEN.join(part.label for part in parts) if session.design.parts else None,
        "cluster": cluster_of(session, subject),
        "actor": "simulated" if subject.simulated else "human",
        "outcome": str(subject.outcome),
        "quiz_tries": sum(map(len, subject.quizzes.values())),
        "seconds_waited": subject.seconds_waited,
        "games_played": len(results),
        "games_won": sum(line.reason == "won" for line in results),
        "timeouts": subject.timeouts,
        "earnings": session.design.written(pay.total(subject.earnings(session.design))),
        **{name: subject.signs[name] if session.screens else None for name in SIGNS},
        "flags": " ".join(flags_of(subject.signs)),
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
