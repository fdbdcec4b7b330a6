"""A copy of a study may not know what was paid from another. It pays nobody until it is told."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from lab.logs.tables import iso_time
from lab.record import known_sessions
from lab.record.event import Event
from lab.record.store import Store
from lab.study.payments import ledger as ledgers
from lab.study.payments.ledger import PAYMENTS_FOLDER, Batch, Ledger
from lab.study.payments.promises import as_marked, later_marks, read_promises
from lab.study.payments.restores import Restores, read_restores, write_restores
from lab.study.payments.sheets import read_sheet
from solver.errors import InputError

NOTHING = "nothing"


def check_up_to_date(study: Path, ledger: Ledger) -> None:
    """Raises InputError if someone may have been paid whom this ledger does not know of."""
    if ledger.unsure_since:
        raise InputError(
            f"This study came from a backup of {ledger.unsure_since}, and cannot know who has been "
            f"paid since. Copy the latest folder {PAYMENTS_FOLDER} into it. Or say what was paid: "
            f"jrg pay --paid-since-backup {NOTHING}, or that option with each later batch's sheet."
        )
    if original := known_sessions.original_of(study):
        paid = Ledger()
        with suppress(InputError, OSError):
            paid = ledgers.ledger_file(original)
        if not ledger.continues(paid):
            raise InputError(
                f"{study} is a copy of {original}, which has entered batches that it lacks. Pay "
                f"from there, or copy its folder {PAYMENTS_FOLDER} here."
            )


def update_record(study: Path, store: Store) -> None:
    """Tells a restored record what a later payments folder knows. Only its writer may call it."""
    if marks := later_marks(study, store):
        last = store.last_events()
        store.append(
            [
                Event(code, last[code].number + 1, last[code].time, "marked", {"rehearsal": mark})
                for code, mark in marks.items()
            ]
        )
    # A ledger that is damaged, or at odds with the record, is for `jrg pay` to refuse.
    with suppress(InputError):
        if ledgers.ledger_copy(store).unsure_since:
            # What was promised after the backup should not hang on the one folder.
            promised = Restores(as_marked(*read_promises(study)))
            write_restores(study, read_restores(study) | promised)
            with ledgers.lock_ledger(study):
                store.keep_ledger_copy(ledgers.whole_ledger(study, store).to_json())


def enter_paid(study: Path, sheets: Sequence[str]) -> int:
    """Ends the doubt, with the sheets of all later batches. Returns how many batches it knows."""
    with closing(Store.of_study(study)) as store, ledgers.lock_ledger(study):
        store.lock_ledger()
        ledger = ledgers.whole_ledger(study, store)
        if not ledger.unsure_since:
            raise InputError("This study knows all that it has paid, so nothing was entered.")
        batches, delivered = list(ledger.batches), ledger.delivered
        for name in sheets if [name.lower() for name in sheets] != [NOTHING] else ():
            payments = read_sheet(Path(name))
            batch = Batch(len(batches) + 1, iso_time(time.time()), payments, from_sheet=True)
            if not any(map(batch.is_same, batches)):
                batches.append(batch)
            delivered = len(batches)
        ledgers.save(study, store, Ledger(tuple(batches), delivered))
    return len(batches)
