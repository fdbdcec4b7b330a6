import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from jrg.options import DEFAULT_STUDY, SessionsOption, StudyOption
from jrg.output import JsonOption, print_json, stderr, stdout
from lab.study import payments
from lab.study.payments.owed import to_do
from lab.study.payments.sheets import bonus_files
from solver.errors import InputError

_ADVICE = {
    "approve": "Approve",
    "ask_for_return": "Ask for a return",
    "decide": "Look at these yourself",
    "only_on_prolific": "On Prolific, but not in the study",
    "only_in_study": "In the study, but not in this export. If one is a test, pay with --test-id",
}


def command(
    study: StudyOption = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="Where the batch's folder goes.")] = None,
    session: SessionsOption = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Also pay those who never reached the end.")
    ] = False,
    test_id: Annotated[
        list[str] | None, typer.Option(help="Keep this id out of the bonus files. Repeatable.")
    ] = None,
    again: Annotated[int | None, typer.Option(help="Write this earlier batch again.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show, and enter nothing.")] = False,
    check: Annotated[
        list[Path] | None,
        typer.Option(help="Compare with Prolific's export, and enter nothing. Repeatable."),
    ] = None,
    recover_ledger: Annotated[
        bool, typer.Option("--recover-ledger", help="Take a lost ledger from the record's copy.")
    ] = False,
    paid_since_backup: Annotated[
        list[str] | None,
        typer.Option(help="After a restore: 'nothing', or a later batch's sheet. Repeatable."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write the payment files for everyone who has not been paid yet."""
    mending = recover_ledger + bool(paid_since_backup)
    if bool(check) + (again is not None) + mending > 1 or (mending and dry_run):
        raise InputError(
            "Use --check, --again, --recover-ledger and --paid-since-backup one at a time."
        )
    codes, by_hand = session or (), test_id or ()
    if check:
        _check(study, check, codes, as_json)
    elif mending:
        told = paid_since_backup
        batches = payments.enter_paid(study, told) if told else payments.recover_ledger(study)
        if as_json:
            print_json({"batches": batches})
        else:
            stdout.print(f"The ledger is up to date. Its batches: {batches}.")
    elif again is not None:
        _show(_again(study, again, out or study / payments.PAYMENTS_FOLDER, dry_run), as_json)
    elif dry_run:
        due, notes = payments.statement(study, codes, unfinished=unfinished, by_hand=by_hand)
        _show(payments.Issued(None, [], notes), as_json, due)
    else:
        batch = payments.next_batch(study, codes, unfinished=unfinished, by_hand=by_hand, out=out)
        with batch as issued:
            _show(issued, as_json)
            # The batch counts as delivered once this block ends.
            sys.stdout.flush()


def _again(study: Path, number: int, parent: Path, dry_run: bool) -> payments.Issued:
    ledger = payments.read_ledger(study)
    if not 1 <= number <= len(ledger):
        raise InputError(f"There is no batch {number}. The ledger holds {len(ledger)}.")
    batch = ledger[number - 1]
    files = [] if dry_run else payments.write_batch(batch, parent / f"batch-{number}")
    note = f"This is batch {number} again. Do not pay it if you already have."
    return payments.Issued(batch, files, [note, *to_do(batch.payments)])


def _show(issued: payments.Issued, as_json: bool, due: Sequence[payments.Payment] = ()) -> None:
    batch, files, notes = issued
    due = batch.payments if batch else due
    totals = {currency: str(total) for currency, total in payments.totals(due).items()}
    if as_json:
        rows, names = list(map(asdict, due)), list(map(str, files))
        shown = {"batch": batch and batch.number, "payments": rows, "totals": totals}
        print_json(shown | {"files": names, "notes": notes})
    elif not due:
        stdout.print("Nobody is owed anything new.")
    else:
        table = Table("Session", "Seat or id", "Outcome", "Earned", "Pay", box=None)
        for p in due:
            table.add_row(p.session, p.label or p.participant, p.outcome, p.earned, p.amount)
        stdout.print(table)
        total = ", ".join(currency + amount for currency, amount in totals.items())
        stdout.print(f"Batch {batch.number}: {total}" if batch else f"Due: {total}")
        lists = bonus_files(batch) if batch else {}
        for path in files:
            study = lists[path.name][0].platform_study if path.name in lists else ""
            stdout.print(f"{path}  (for study {study})" if study else str(path))
    for note in notes:
        stderr.print(note)


def _check(study: Path, exports: Sequence[Path], codes: Sequence[str], as_json: bool) -> None:
    from lab.study.payments.prolific import Action, check

    checked, notes = check(study, exports, codes)
    lists = {action: [row for row in checked if row.action == action] for action in Action}
    if as_json:
        rows = {str(action): [row._asdict() for row in rows] for action, rows in lists.items()}
        print_json(rows | {"notes": notes})
    else:
        for action, advice in _ADVICE.items():
            if listed := lists[Action(action)]:
                stdout.print(f"{advice}: {len(listed)}")
            for row in listed:
                facts = filter(None, (row.status, row.outcome.replace("_", " "), row.reason))
                stdout.print(f"  {row.id}  {', '.join(facts)}")
        stdout.print(f"Nothing to do: {len(lists[Action.NONE])}")
    for note in notes:
        stderr.print(note)
