"""What a session's record says that each person has earned."""

import re
from dataclasses import dataclass

from design import pay
from design.outcome import Outcome
from lab.record.session import Session
from lab.record.subject import Stage, Subject
from lab.study.labels import export_label
from lab.study.payments.ledger import Payment

_PROLIFIC_ID = re.compile(r"[0-9a-f]{24}", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    payment: Payment
    """All that is theirs, as if nothing had been paid yet."""
    final: bool
    """Whether their earnings can no longer change."""


def claims_in(session: Session) -> list[Claim]:
    """One for each person who has left the consent page, by seat or id."""
    if session.design.is_class and not session.design.paid:
        return []
    people = [subject for subject in session.subjects.values() if subject.stage != Stage.CONSENT]
    people.sort(key=lambda subject: (len(subject.label), subject.label))
    # Prolific refuses a whole list for one id that is not its own, such as a researcher's "test".
    on_prolific = session.design.platform == "prolific"
    real = {s for s in people if on_prolific and _PROLIFIC_ID.fullmatch(s.label)} or set(people)
    return [
        Claim(_payment(session, subject, subject in real), _is_final(session, subject))
        for subject in people
    ]


def _payment(session: Session, subject: Subject, real_id: bool) -> Payment:
    design = session.design
    lines = subject.earnings(design)
    earned = pay.total(lines)
    # A platform pays the show-up fee itself, as the study's reward.
    reward = pay.fee_in(lines) if design.online else pay.ZERO
    return Payment(
        session.code,
        subject.code,
        design.platform,
        subject.label,
        subject.assignment,
        str(subject.outcome),
        design.currency,
        earned=design.written(earned),
        amount=design.written(earned - reward),
        began=subject.began,
        platform_study=subject.platform_study,
        reward=design.written(reward) if design.online else "",
        has_code=not reward or _reached_the_end(session, subject),
        by_hand=design.online and not (subject.label and real_id),
        in_export=export_label(session, subject.code),
    )


def _is_final(session: Session, subject: Subject) -> bool:
    """Own apps and paid questions come after the games, and can add to the pay or take from it."""
    if subject.outcome != Outcome.COMPLETED:
        return subject.outcome != Outcome.UNFINISHED
    in_apps = bool(session.design.apps.after) and not subject.excused
    asked = [q for q in session.design.survey if q.when == "after" and q.reward]
    return subject.saw_earnings or not (in_apps or any(q.name not in subject.survey for q in asked))


def _reached_the_end(session: Session, subject: Subject) -> bool:
    if session.format > 1 or subject.saw_earnings:
        return subject.saw_earnings
    # Format 1 did not note a visit to the last page.
    in_survey = subject.outcome == Outcome.COMPLETED and session.design.survey
    return subject.outcome != Outcome.UNFINISHED and not (in_survey and not subject.survey)
