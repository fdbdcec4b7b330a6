"""How a student gets in: a short link, and a nickname."""

import unicodedata
from hashlib import shake_256
from typing import NamedTuple

from lab.live import entrance
from lab.live.hall import Hall
from lab.live.session import LiveSession
from lab.platforms import Identity
from lab.record.session import Session
from lab.record.subject import Stage, Subject

LONGEST_NICKNAME = 20

_PULSE_MISSED = 7
_CODE_LENGTH = 7
_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
"""None that is taken for another from the back of a hall."""
_JOINERS = "\u200c\u200d"
"""Invisible, but Persian and many emoji need them."""
_MOST_MARKS = 3
"""Accents in a row. More would pile up over a neighbour's name."""


class BadNickname(NamedTuple):
    text: str
    """Its name in the section [class] of the texts."""


def short_entry(session: Session) -> str:
    """Stands for the secret part of the entry link, for students who type it."""
    digest = shake_256(session.entry.encode()).digest(_CODE_LENGTH)
    return "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in digest)


def class_with(hall: Hall, entry: str) -> str | None:
    """The code of the running class that has this short entry."""
    classes = (live.state for live in list(hall.sessions.values()) if live.design.is_class)
    return next((state.code for state in classes if short_entry(state) == entry.lower()), None)


def join(
    live: LiveSession, typed: str, take_place: entrance.TakePlace
) -> str | entrance.Refusal | BadNickname:
    """The participant code to go on with. A student's own nickname leads back in."""
    nickname = " ".join(unicodedata.normalize("NFC", typed).split())
    earlier = {_plain(s.label): s for s in may_return(live)}.get(_plain(nickname))
    if earlier and not earlier.replaced:
        return earlier.code
    if not earlier and entrance.has_room(live) and (fault := _fault(nickname, live.state)):
        return BadNickname(fault)
    # Only the record learns the nickname. oTree's own exports would publish it.
    who = Identity(earlier.label if earlier else nickname)
    return entrance.new_place(live, who, lambda _: take_place(""), returning=bool(earlier))


def may_return(live: LiveSession) -> list[Subject]:
    """Those who were replaced, and may begin anew, and those whose page is closed in mid-play."""

    def is_away(student: Subject) -> bool:
        if (
            student.stage in (Stage.PRACTICE, Stage.LOBBY, Stage.GAMES)
            and student.code in live.seen
        ):
            return not live.present(student)
        return live.clock.now - live.last_sign.get(student.code, 0) > _PULSE_MISSED

    latest = {_plain(s.label): s for s in list(live.state.subjects.values()) if s.label}
    return [s for s in latest.values() if s.replaced or (s.stage != Stage.ENDED and is_away(s))]


def _fault(nickname: str, session: Session) -> str:
    if len(nickname) > LONGEST_NICKNAME:
        return "long_nickname"
    kinds = [unicodedata.category(letter) for letter in nickname if letter not in _JOINERS]
    classes = "".join(kind[0] for kind in kinds)
    if not classes.strip("MZ"):
        return "no_nickname"
    # "Cn" stays allowed: an emoji can be newer than this Python.
    if {"Cc", "Cf", "Cs"} & set(kinds) or "M" * (_MOST_MARKS + 1) in classes:
        return "odd_nickname"
    taken = {_plain(student.label) for student in session.subjects.values()}
    return "taken_nickname" if _plain(nickname) in taken else ""


def _plain(nickname: str) -> str:
    visible = "".join(letter for letter in nickname if letter not in _JOINERS)
    return unicodedata.normalize("NFKC", visible).casefold()
