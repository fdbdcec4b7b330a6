"""What happens on the pages before and after the games. A repeated request changes nothing."""

from collections.abc import Mapping

from design import matching
from design.outcome import Outcome
from lab import quiz
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject


def arrive(live: LiveSession, code: str, label: str, assignment: str, simulated: bool) -> Subject:
    live.record("arrived", subject=code, label=label, assignment=assignment, simulated=simulated)
    subject = live.state.subjects[code]
    if not live.design.onboarding:
        _assign(live, subject)
        live.record("advanced", subject=code, stage=Stage.LOBBY)
    return subject


def consent(live: LiveSession, subject: Subject, agreed: bool) -> None:
    if subject.stage != Stage.CONSENT:
        return
    if agreed:
        _assign(live, subject)
    else:
        live.record("left", subject=subject.code, outcome=Outcome.DECLINED, cause="own choice")


def answer_quiz(live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
    if subject.stage != Stage.QUIZ or form.get("tries") != str(len(subject.quiz)):
        return
    marked = quiz.mark(live.state.texts_for(subject)["quiz"], form)
    if marked is None:
        return
    live.record("answered", subject=subject.code, answers=marked)
    if all(answer["correct"] for answer in marked.values()):
        stage = Stage.PRACTICE if subject.treatment.practice_games else Stage.LOBBY
        live.record("advanced", subject=subject.code, stage=stage)
    elif len(subject.quiz) == live.design.quiz_tries:
        live.record("left", subject=subject.code, outcome=Outcome.FAILED_QUIZ, cause="tries")


def owes_survey(live: LiveSession, subject: Subject) -> bool:
    completed = subject.outcome == Outcome.COMPLETED
    return completed and bool(live.design.survey) and subject.survey is None


def answer_survey(live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
    """Raises InputError for an answer that its question does not allow."""
    if owes_survey(live, subject):
        answers = {q.name: q.read(form.get(q.name, "")) for q in live.design.survey}
        live.record("surveyed", subject=subject.code, answers=answers)


def _assign(live: LiveSession, subject: Subject) -> None:
    treatment = matching.assign(live.design, live.state.consents, live.state.seed)
    live.record("consented", subject=subject.code, treatment=treatment.label)
