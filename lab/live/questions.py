"""Asking the survey's questions at their time, and paying for right answers."""

from collections.abc import Mapping

from design.outcome import Outcome
from design.survey import Question
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject


def before_games(live: LiveSession, subject: Subject) -> list[Question]:
    """Those still to be asked before the games of the part that the person is in."""
    times = ("before", "between") if subject.part > 1 else ("before",)
    return _unanswered(live, subject, times, {subject.treatment.label})


def due(live: LiveSession, subject: Subject) -> list[Question]:
    if subject.stage == Stage.QUESTIONS:
        return before_games(live, subject)
    if subject.outcome != Outcome.COMPLETED:
        return []
    return _unanswered(live, subject, ("after",), {part.label for part in subject.parts})


def answer(live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
    """Raises InputError for an answer that its question does not allow."""
    if asked := due(live, subject):
        answers = {q.name: q.read(form.get(q.name, "")) for q in asked}
        rewards = {q.name: str(q.reward) for q in asked if q.reward and q.is_right(answers[q.name])}
        live.record("surveyed", subject=subject.code, answers=answers, rewards=rewards)


def _unanswered(
    live: LiveSession, subject: Subject, times: tuple[str, ...], labels: set[str]
) -> list[Question]:
    return [
        question
        for question in live.design.survey
        if question.when in times and question.name not in subject.survey
        if not question.treatments or labels.intersection(question.treatments)
    ]
