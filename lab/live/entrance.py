"""Who is let in by an entry link. One platform id takes part once in a whole study."""

import time
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from design.outcome import Outcome
from lab.live import admission
from lab.live.hall import Hall
from lab.live.register import Place
from lab.live.session import LiveSession
from lab.platforms import Identity
from lab.record.subject import Stage, Subject

LONGEST_CONSENT = 15 * 60
"""Seconds for which an open consent page keeps a place in a full session."""

TakePlace = Callable[..., str | None]
"""Takes a free place for a label, and gives its participant code. None if there is none.

Given a participant code too, it takes that one's place, under a new code.
"""
Paid = Mapping[str, Collection[str]]
"""For each id in the ledger, in lower case, the participant codes under which it was paid."""


class Refusal(NamedTuple):
    text: str
    """Its name in the section [entry] of the texts."""


def enter(
    hall: Hall, live: LiveSession, who: Identity, take_place: TakePlace, paid: Paid
) -> str | Refusal:
    """The participant code to go on with."""
    paid_as = _paid_as(hall, live, who.person, paid)
    places = hall.register.of_id(who.person, live.state.code)
    places = [place for place in places if not paid_as or place.subject in paid_as]
    # Someone who has only seen a consent page is bound to nothing.
    own = [p for p in places if p.answered] or [p for p in places if _is_same(live, p, who)]
    own = own or [place for place in places if place.session == live.state.code]
    if not own:
        return Refusal("again") if paid_as else new_place(live, who, take_place)
    place = own[0]
    if _is_same(live, place, who):
        return place.subject
    if place.session != live.state.code or paid_as or _has_code(live, place):
        # Their completion code would claim a second reward.
        return Refusal("declined_before" if place.declined else "again")
    # A bonus has to name the submission that is handed in, which is the latest.
    live.record("returned", subject=place.subject, assignment=who.assignment, study=who.study)
    return place.subject


def new_place(
    live: LiveSession, who: Identity, take_place: TakePlace, returning: bool = False
) -> str | Refusal:
    """One who is `returning` is let in even if the door is closed."""
    lapsed = _lapse(live) if who.person and live.design.online else []
    while (returning or has_room(live)) and (code := take_place(who.person, *lapsed)):
        # After a restore, oTree's tables can be older than the record.
        if code not in live.state.subjects:
            admission.arrive(
                live, code, who.person, who.assignment, live.state.simulated, who.study
            )
            return code
    return no_place(live)


def _lapse(live: LiveSession) -> list[str]:
    """In a full session, frees the place of one who has left the consent page unanswered."""
    if live.state.closed or has_room(live):
        return []
    for subject in live.state.subjects.values():
        overdue = live.has_gone(subject) or time.time() - subject.arrived > LONGEST_CONSENT
        if subject.stage == Stage.CONSENT and overdue:
            live.record("lapsed", subject=subject.code)
            return [subject.code]
    return []


def has_room(live: LiveSession) -> bool:
    return not live.state.closed and len(live.state.subjects) < live.state.slots


def no_place(live: LiveSession) -> Refusal:
    cause = (
        "closed" if live.state.closed and len(live.state.subjects) < live.state.slots else "full"
    )
    return Refusal(cause if live.design.online else f"{cause}_offline")


def takes_part_elsewhere(hall: Hall, live: LiveSession, subject: Subject, paid: Paid) -> bool:
    """Whether someone at this consent page has since answered another session's."""
    if not live.design.online:
        return False
    places = hall.register.of_id(subject.label, live.state.code)
    paid_as = _paid_as(hall, live, subject.label, paid)
    taken = paid_as or [place.subject for place in places if place.answered]
    return bool(taken) and subject.code not in taken


def _paid_as(hall: Hall, live: LiveSession, person: str, paid: Paid) -> Collection[str]:
    """The ledger knows of people whom a restored record has forgotten."""
    codes = () if live.state.is_trial else paid.get(person.casefold(), ())
    return [code for code in codes if not hall.register.is_in_trial(code)]


def _is_same(live: LiveSession, place: Place, who: Identity) -> bool:
    """Whether this visit belongs to the submission that the place was taken for."""
    if who.assignment:
        return who.assignment == place.assignment
    if not place.answered and live.design.platform == "prolific":
        return True
    # With no submission named, another session's link or another study is a new offer.
    return place.session == live.state.code and who.study in ("", place.study or who.study)


def _has_code(live: LiveSession, place: Place) -> bool:
    subject = live.state.subjects[place.subject]
    # Format 1 did not record who had seen the last page.
    return subject.saw_earnings or (
        live.state.format == 1 and subject.outcome != Outcome.UNFINISHED
    )
