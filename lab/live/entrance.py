"""Who is let in by an entry link. One platform id takes part once in a whole study."""

from collections.abc import Callable, Collection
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


class Refusal(NamedTuple):
    text: str
    """Its name in the section [entry] of the texts."""


def enter(
    hall: Hall, live: LiveSession, who: Identity, take_place: TakePlace, paid: Collection[str] = ()
) -> str | Refusal:
    """The participant code to go on with. `paid` are the ids in the ledger, in lower case."""
    places = hall.register.of_id(who.person, live.state.code)
    # Someone who has only seen a consent page is bound to nothing.
    own = [p for p in places if p.answered] or [p for p in places if _is_same(live, p, who)]
    own = own or [place for place in places if place.session == live.state.code]
    was_paid = who.person.casefold() in paid and not (live.state.demo or live.design.rehearsal)
    if not own:
        return Refusal("again") if was_paid else new_place(live, who, take_place)
    place = own[0]
    if _is_same(live, place, who):
        return place.subject
    if place.session != live.state.code or was_paid or _has_code(live, place):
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


def takes_part_elsewhere(hall: Hall, live: LiveSession, subject: Subject) -> bool:
    """Whether someone at this consent page has since answered another session's."""
    places = hall.register.of_id(subject.label, live.state.code) if live.design.online else []
    answered = [place.subject for place in places if place.answered]
    return bool(answered) and subject.code not in answered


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
