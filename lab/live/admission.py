"""What happens on the pages before and after the games. A repeated request changes nothing."""

from collections.abc import Mapping

from design import matching
from design.outcome import Outcome
from lab import quiz
from lab.live import questions, stages
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject


def arrive(
    live: LiveSession, code: str, label: str, assignment: str, simulated: bool, study: str = ""
) -> Subject:
    who = {"label": label, "assignment": assignment, "study": study}
    live.record("arrived", subject=code, **who, simulated=simulated)
    live.last_sign[code] = live.clock.now
    subject = live.state.subjects[code]
    if not live.design.asks_consent:
        _assign(live, subject)
    if not live.design.onboarding:
        stages.go_on(live, subject)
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
        stages.go_on(live, subject)
    elif tries_left(live, subject) == 0:
        live.record("left", subject=subject.code, outcome=Outcome.FAILED_QUIZ, cause="tries")


def tries_left(live: LiveSession, subject: Subject) -> int | None:
    """None for no limit. Only the first quiz sends people away: later, a group depends on them."""
    limit, failed = live.design.quiz_tries, subject.quiz
    if not limit or subject.part > 1:
        return None
    if live.design.platform == "prolific":
        # Prolific lets a study send people away only after two tries, and not for typed answers.
        asked = live.state.texts_for(subject)["quiz"]
        chosen = [name for name, question in asked.items() if question["choices"]]
        if not chosen:
            return None
        limit, failed = (
            max(limit, 2),
            [t for t in failed if not all(t[n]["correct"] for n in chosen)],
        )
    return limit - len(failed)


def may_use(live: LiveSession, subject: Subject, app: str) -> bool:
    """Whether one of the study's own apps is open to this person now."""
    if app in live.design.apps.before:
        return subject.stage == Stage.APPS
    return subject.outcome == Outcome.COMPLETED and not subject.excused


def expected_in(live: LiveSession, code: str, app: str) -> bool:
    """Whether an own app's wait pages should still wait for this participant."""
    subject = live.state.subjects.get(code)
    if subject is None or subject.stage == Stage.CONSENT:
        return not live.state.closed
    return subject.stage != Stage.ENDED or may_use(live, subject, app)


def answer_survey(live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
    """Raises InputError for an answer that its question does not allow."""
    questions.answer(live, subject, form)
    if subject.stage == Stage.QUESTIONS:
        stages.go_on(live, subject)


def _assign(live: LiveSession, subject: Subject) -> None:
    treatment = matching.assign(live.design, live.state.consents, live.state.seed)
    live.record("consented", subject=subject.code, treatment=treatment.label)
