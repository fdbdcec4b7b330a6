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
            for code in event.data.get("lines", [event.data.get("subject")]):
                if (claim := claim_of(session, session.subjects[code])) and claim.final:
                    # Each restore gives new dice, and so begins another run of the session.
                    run = sha256(session.seed.encode()).hexdigest()[:8]
                    lines[code] = {"run": run, **asdict(claim)}
    if lines:
        try:
            _append(study / PROMISES_PATH, lines.values())
        except OSError as error:
            # The record has it, so play goes on.
            logging.getLogger("jrg").error("%s cannot be written: %s", PROMISES_PATH, error)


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

    def as_marked(claim: Claim) -> Claim:
        trial = rehearsals.get(claim.payment.session, claim.payment.trial)
        return replace(claim, payment=replace(claim.payment, trial=trial))

    return list(map(as_marked, claims.values())), rehearsals


def _append(path: Path, lines: Iterable[Mapping[str, Any]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        file.write("".join(f"\n{json.dumps(line)}" for line in lines).encode())
        file.flush()
        os.fsync(file.fileno())
