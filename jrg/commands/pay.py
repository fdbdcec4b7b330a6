from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from design.outcome import Outcome
from jrg.options import DEFAULT_STUDY, SessionsOption, StudyOption
from jrg.output import JsonOption, print_json, stderr, stdout
from lab.record.session import Session
from lab.study import payments
from lab.study.sessions import read_sessions
from solver.errors import InputError


def command(
    study: StudyOption = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="Where the batch's folder goes.")] = None,
    session: SessionsOption = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Also pay those who never reached the end.")
    ] = False,
    again: Annotated[int | None, typer.Option(help="Write this earlier batch again.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show, and enter nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write the payment files for everyone who has not been paid yet."""
    parent = out or study / payments.PAYMENTS_FOLDER
    if again is not None:
        batch: payments.Batch | None = _earlier(study, again)
    else:
        sessions = [s for s in read_sessions(study, session or ()) if session or not s.demo]
        _warn(sessions, unfinished)
        if dry_run:
            _show(
                None, payments.due(sessions, payments.read_ledger(study), unfinished), [], as_json
            )
            return
        parent.mkdir(parents=True, exist_ok=True)
        batch = payments.new_batch(study, sessions, unfinished)
    if batch is None:
        _show(None, [], [], as_json)
        return
    try:
        files = [] if dry_run else payments.write_batch(batch, parent / f"batch-{batch.number}")
    except OSError as error:
        raise InputError(f"{error}. Write the batch with --again {batch.number}.") from None
    _show(batch.number, batch.payments, files, as_json)


def _earlier(study: Path, number: int) -> payments.Batch:
    ledger = payments.read_ledger(study)
    if not 1 <= number <= len(ledger):
        raise InputError(f"There is no batch {number}. The ledger holds {len(ledger)}.")
    stderr.print(f"This is batch {number} again. Do not pay it if you already have.")
    return ledger[number - 1]


def _warn(sessions: Sequence[Session], unfinished: bool) -> None:
    for session in sessions:
        for problem in session.missing_code:
            stderr.print(f"Session {session.code} is paid what its record holds. {problem}")
    people = [(s.design, subject) for s in sessions for subject in s.subjects.values()]
    waiting = sum(bool(p.assigned) and p.outcome == Outcome.UNFINISHED for _, p in people)
    if waiting and not unfinished:
        stderr.print(f"Not finished, and so not paid yet: {waiting}. See --unfinished.")
    if nameless := sum(design.online and not p.label for design, p in people):
        stderr.print(f"Came without a platform id, and so are in no bonus file: {nameless}.")


def _show(
    number: int | None, due: Sequence[payments.Payment], files: Sequence[Path], as_json: bool
) -> None:
    totals = {currency: str(total) for currency, total in payments.totals(due).items()}
    if as_json:
        rows, names = list(map(asdict, due)), list(map(str, files))
        print_json({"batch": number, "payments": rows, "totals": totals, "files": names})
    elif not due:
        stdout.print("Nobody is owed anything new.")
    else:
        table = Table("Session", "Seat or id", "Outcome", "Earned", "Pay", box=None)
        for p in due:
            table.add_row(p.session, p.label or p.participant, p.outcome, p.earned, p.amount)
        stdout.print(table)
        total = ", ".join(currency + amount for currency, amount in totals.items())
        stdout.print(f"Batch {number}: {total}" if number else f"Due: {total}", *files, sep="\n")
