"""What finished people have earned, noted beside the ledger as it happens.

A record can be lost, or put back to an earlier day. What its last pages promised stays owed.
"""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from lab.record.event import Event
from lab.record.session import Session
from lab.record.store import Store
from lab.study.payments.claims import Claim, claim_of
from lab.study.payments.ledger import PAYMENTS_FOLDER

PROMISES_PATH = f"{PAYMENTS_FOLDER}/promised.jsonl"
_CHANGE_PAY = {"earned", "left", "saw_earnings", "used_app", "surveyed", "excused"}
_CLAIM = TypeAdapter(Claim)


def note_promises(study: Path, sessions: Mapping[str, Session], events: Iterable[Event]) -> None:
    """Call it once the events are stored, and before anyone is shown their result."""
    lines: dict[object, dict[str, Any]] = {}
    for event in events:
        if event.kind == "marked":
            lines[event.session] = {"session": event.session, **event.data}
        elif event.kind in _CHANGE_PAY and not (session := sessions[event.session]).demo:
            lines |= _promised(session, event.data.get("lines", [event.data.get("subject")]))
    if lines:
        try:
            _append(study / PROMISES_PATH, lines.values())
        except OSError as error:
            # The record has it, so play goes on.
            logging.getLogger("jrg").error("%s cannot be written: %s", PROMISES_PATH, error)


def note_all(study: Path, store: Store, sessions: Iterable[Session], lost: Iterable[Claim]) -> None:
    """Writes them anew, from the record and what restores took out of it, if their folder went."""
    earlier = ({"run": f"lost {n}", **asdict(c)} for n, c in enumerate(lost) if c.final)
    _append(study / PROMISES_PATH, earlier)
    note_promises(study, {}, _marks(store))
    for session in sessions:
        _append(study / PROMISES_PATH, _promised(session, session.subjects).values())


def later_marks(study: Path, store: Store) -> dict[str, bool]:
    """Which sessions were marked as rehearsals, or as real, after the record's backup was made."""
    held, recorded, noted = store.session_codes(), recorded_marks(store), read_promises(study)[1]
    return {c: mark for c, mark in noted.items() if c in held and mark != recorded.get(c)}


def recorded_marks(store: Store) -> dict[str, bool]:
    """For each session that has been marked, whether its last mark made it a rehearsal."""
    return {event.session: event.data["rehearsal"] for event in _marks(store)}


def _marks(store: Store) -> list[Event]:
    return sorted(store.of_kind("marked"), key=lambda event: event.number)


def _promised(session: Session, codes: Iterable[str]) -> dict[object, dict[str, Any]]:
    # Each restore gives new dice, and so begins another run of the session.
    run = sha256(session.seed.encode()).hexdigest()[:8]
    claims = {code: claim_of(session, session.subjects[code]) for code in codes}
    return {code: {"run": run, **asdict(c)} for code, c in claims.items() if c and c.final}


def read_promises(study: Path) -> tuple[list[Claim], dict[str, bool]]:
    """The last claim of each person in each run, and for each marked session, its last mark."""
    claims: dict[tuple[str, str], Claim] = {}
    rehearsals: dict[str, bool] = {}
    path = study / PROMISES_PATH
    for line in path.read_bytes().splitlines() if path.exists() else ():
        # A line that a power cut left unfinished was never shown to anyone.
        with suppress(ValueError, KeyError, TypeError, ArithmeticError, RecursionError):
            if "rehearsal" in (entry := json.loads(line)):
                rehearsals[entry["session"]] = entry["rehearsal"]
            else:
                claim = _CLAIM.validate_python(entry)
                claims[entry["run"], claim.payment.participant] = claim
    return list(claims.values()), rehearsals


def as_marked(claims: Iterable[Claim], rehearsals: Mapping[str, bool]) -> tuple[Claim, ...]:
    """A session can be marked as a rehearsal, or as real again, after it was played."""
    marks = ((c, rehearsals.get(c.payment.session, c.payment.trial)) for c in claims)
    return tuple(replace(c, payment=replace(c.payment, trial=trial)) for c, trial in marks)


def _append(path: Path, lines: Iterable[Mapping[str, Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        file.write("".join(f"\n{json.dumps(line)}" for line in lines).encode())
        file.flush()
        os.fsync(file.fileno())
