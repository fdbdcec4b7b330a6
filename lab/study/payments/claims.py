"""What a session's record says that each person has earned."""

from dataclasses import dataclass

from design import pay
from design.design import PROLIFIC_CURRENCIES
from design.outcome import Outcome
from lab.platforms import has_form
from lab.record.session import Session
from lab.record.subject import Stage, Subject
from lab.study.labels import export_label
from lab.study.payments.ledger import Payment


@dataclass(frozen=True)
class Claim:
    payment: Payment
    """All that is theirs, as if nothing had been paid yet."""
    final: bool
    """Whether their earnings can no longer change."""


def claims_in(session: Session) -> list[Claim]:
    """One for each person who has left the consent page, by seat or id."""
    people = sorted(session.subjects.values(), key=lambda s: (len(s.label), s.label))
    return [claim for subject in people if (claim := claim_of(session, subject))]


def claim_of(session: Session, subject: Subject) -> Claim | None:
    design = session.design
    if subject.stage == Stage.CONSENT or not (design.paid or design.is_study):
        return None
    lines = subject.earnings(design)
    earned, with_reward = pay.total(lines), design.platform_pays_fee(subject.assignment)
    reward = pay.fee_in(lines) if with_reward else pay.ZERO
    payment = Payment(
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
        reward=design.written(reward) if with_reward else "",
        has_code=not reward or _reached_the_end(session, subject),
        by_hand=design.online and not _can_be_listed(session, subject),
        in_export=export_label(session, subject.code),
        trial=session.is_trial,
    )
    return Claim(payment, _is_final(session, subject))


def _can_be_listed(session: Session, subject: Subject) -> bool:
    """Prolific refuses a whole list for one id that is not its own, such as a researcher's "test".

    And it would pay ¥300 as £300.
    """
    design = session.design
    if design.platform != "prolific":
        return bool(subject.label)
    labels = (person.label for person in session.subjects.values())
    real = has_form("prolific", subject.label) or not any(has_form("prolific", x) for x in labels)
    return bool(subject.label) and real and design.currency in PROLIFIC_CURRENCIES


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
