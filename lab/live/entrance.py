"""Who is let in by an entry link. One platform id takes part once in a whole study."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from design.outcome import Outcome
from lab.live import admission
from lab.live.hall import Hall
from lab.live.register import Place
from lab.live.session import LiveSession
from lab.platforms import Identity
from lab.record.subject import Subject

TakePlace = Callable[[str], str | None]
"""Takes a free place for this label, and gives its participant code. None if there is none."""
Paid = Mapping[str, Collection[str]]
"""For each id in the ledger, in lower case, the participant codes under which it was paid."""


class Refusal(NamedTuple):
    text: str
    """Its name in the section [entry] of the texts."""


def enter(
    hall: Hall, live: LiveSession, who: Identity, take_place: TakePlace, paid: Paid
) -> str | Refusal:
    """The participant code to go on with."""
    paid_as = _paid_as(live, who.person, paid)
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


def new_place(live: LiveSession, who: Identity, take_place: TakePlace) -> str | Refusal:
    while has_room(live) and (code := take_place(who.person)):
        # After a restore, oTree's tables can be older than the record.
        if code not in live.state.subjects:
            admission.arrive(
                live, code, who.person, who.assignment, live.state.simulated, who.study
            )
            return code
    return no_place(live)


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
    taken = _paid_as(live, subject.label, paid) or [p.subject for p in places if p.answered]
    return bool(taken) and subject.code not in taken


def _paid_as(live: LiveSession, person: str, paid: Paid) -> Collection[str]:
    """The ledger knows of people whom a restored record has forgotten."""
    return () if live.state.demo or live.design.rehearsal else paid.get(person.casefold(), ())


def _is_same(live: LiveSession, place: Place, who: Identity) -> bool:
    """Whether this visit belongs to the submission that the place was taken for."""
    if who.assignment:
        return who.assignment == place.assignment
    # A generic platform need not name submissions, and each of its sessions is a new offer.
    return place.session == live.state.code or live.design.platform != "generic"


def _has_code(live: LiveSession, place: Place) -> bool:
    subject = live.state.subjects[place.subject]
    # Format 1 did not record who had seen the last page.
    return subject.saw_earnings or (
        live.state.format == 1 and subject.outcome != Outcome.UNFINISHED
    )
