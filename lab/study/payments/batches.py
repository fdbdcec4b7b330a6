"""Finding what is due, and entering it as a batch that is delivered exactly once."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lab.logs.tables import iso_time
from lab.record.session import Session
from lab.record.store import Store
from lab.study.payments import ledger as ledgers
from lab.study.payments.claims import claims_in
from lab.study.payments.copies import check_up_to_date
from lab.study.payments.ledger import PAYMENTS_FOLDER, Batch, Ledger, Payment
from lab.study.payments.owed import Account, Statement, accounts_of, settle, to_do
from lab.study.payments.promises import as_marked, note_all, read_promises
from lab.study.payments.restores import Restores, read_restores
from lab.study.payments.sheets import write_batch
from lab.study.sessions import deleted_notes, replayed, without_rehearsals
from solver.errors import InputError, unknown


class Earnings(NamedTuple):
    sessions: list[Session]
    lost: Restores
    """What other runs of the study's sessions have promised."""
    trials: set[str]
    """The sessions that are, or once were, demos or rehearsals."""


class Issued(NamedTuple):
    batch: Batch | None
    """None if nothing is due."""
    files: list[Path]
    notes: list[str]


def statement(
    study: Path,
    codes: Sequence[str] = (),
    *,
    unfinished: bool = False,
    by_hand: Collection[str] = (),
) -> Statement:
    """What the next batch would pay. This enters nothing.

    Parameters
    ----------
    study
        The study's folder.
    codes
        The sessions to pay. Without any, all but demos and rehearsals.
    unfinished
        Whether to pay those who have not reached the end what they have earned so far.
    by_hand
        Platform ids to keep out of the bonus files.
    """
    with closing(Store.of_study(study)) as store:
        ledger = ledgers.whole_ledger(study, store)
        if batch := _interrupted(ledger):
            found = Statement(list(batch.payments), _interruption_notes(batch))
        else:
            earnings = read_earnings(study, store, codes)
            found = statement_of(earnings, ledger, codes, unfinished, by_hand)
    if found.due:
        check_up_to_date(study, ledger)
    return found


@contextmanager
def next_batch(
    study: Path,
    codes: Sequence[str] = (),
    *,
    unfinished: bool = False,
    by_hand: Collection[str] = (),
    out: Path | None = None,
    agreed: Collection[str] | None = None,
) -> Iterator[Issued]:
    """Enters the `statement` in the ledger, and writes its files to a new folder in `out`.

    Show the batch inside the block. Until a block has ended, each call gives that batch again.
    With `agreed`, the marks of the payments that a page has shown, the batch is exactly those.
    """
    parent = out or study / PAYMENTS_FOLDER
    with closing(Store.of_study(study)) as store, ledgers.lock_ledger(study):
        store.lock_ledger()
        ledger = ledgers.whole_ledger(study, store)
        if batch := _interrupted(ledger):
            notes = _interruption_notes(batch)
            _check_agreed(batch.payments, agreed)
            check_up_to_date(study, ledger)
        else:
            earnings = read_earnings(study, store, codes)
            due, notes = statement_of(earnings, ledger, codes, unfinished, by_hand)
            due = [payment for payment in due if agreed is None or payment.mark in agreed]
            _check_agreed(due, agreed)
            if not due:
                if ledger.batches:
                    store.keep_ledger_copy(ledger.to_json())
                yield Issued(None, [], notes)
                return
            check_up_to_date(study, ledger)
            batch = Batch(len(ledger.batches) + 1, iso_time(time.time()), tuple(due))
            ledger = replace(ledger, batches=(*ledger.batches, batch))
            _check_folder(parent / f"batch-{batch.number}")
        ledgers.save(study, store, ledger)
        yield Issued(batch, write_batch(batch, parent / f"batch-{batch.number}"), notes)
        ledgers.save(study, store, Ledger(ledger.batches, batch.number))


def recover_ledger(study: Path) -> int:
    """Writes the ledger again from the record's copy. Returns how many batches it holds."""
    with closing(Store.of_study(study)) as store, ledgers.lock_ledger(study):
        found = [ledgers.ledger_copy(store)]
        if found[0] == Ledger():
            raise InputError("The record holds no copy of a ledger. Take it from a backup.")
        with suppress(ledgers.DamagedLedgerError):
            found.append(ledgers.ledger_file(study))
        if (ledger := ledgers.latest(found)) is None:
            raise InputError("The ledger and the record hold different payments. Move it away.")
        note_all(study, store, replayed(store, study), read_restores(study).claims)
        ledgers.save(study, store, ledger)
    return len(ledger.batches)


def statement_of(
    earnings: Earnings,
    ledger: Ledger,
    codes: Sequence[str] = (),
    unfinished: bool = False,
    by_hand: Collection[str] = (),
) -> Statement:
    accounts, notes = accounts_in(earnings, ledger, codes)
    ids = {account.person.platform_id for account in accounts} - {""}
    for name in by_hand:
        if name.casefold() not in ids:
            raise unknown("platform id", name, sorted(ids))
    due, more = settle(accounts, unfinished, {name.casefold() for name in by_hand})
    return Statement(due, notes + more)


def read_earnings(study: Path, store: Store, codes: Sequence[str]) -> Earnings:
    promised, marks = read_promises(study)
    lost = read_restores(study) | Restores(tuple(promised))
    lost = replace(lost, claims=as_marked(lost.claims, marks))
    # A session that a restore has taken out of the record can still be paid.
    gone = {claim.payment.session for claim in lost.claims} - set(store.session_codes())
    held = [code for code in codes if code not in gone]
    trials = {*marks, *(event.session for event in store.of_kind("marked"))}
    for created in store.of_kind("created"):
        if created.data["demo"] or created.data["design"].get("rehearsal"):
            trials.add(created.session)
    return Earnings(replayed(store, study, held) if held or not codes else [], lost, trials)


def accounts_in(
    earnings: Earnings, ledger: Ledger, codes: Sequence[str]
) -> tuple[list[Account], list[str]]:
    """The accounts of the people in the sessions to be paid, and notes on those sessions."""
    every, restores, trials = earnings
    sessions, notes = (every, []) if codes else without_rehearsals([s for s in every if not s.demo])
    left_out = {claim.payment.session for claim in restores.claims if claim.payment.trial}
    left_out = (left_out | {session.code for session in every}) - {s.code for s in sessions}

    def chosen(session: str) -> bool:
        return session in codes if codes else session not in left_out

    accounts = accounts_of(
        [claim for session in sessions for claim in claims_in(session)],
        [claim for claim in restores.claims if chosen(claim.payment.session)],
        ledger.payments,
        trials,
    )
    notes += deleted_notes(sessions, "paid")
    notes += [
        f"Session {session.code} is paid what its record holds. {problem}"
        for session in sessions
        for problem in session.missing_code
    ]
    notes += [
        f"The study was restored from a backup of {gap}, without its later record. Whoever "
        f"finished after that time is known only from the folder {PAYMENTS_FOLDER}."
        for gap in restores.gaps
    ]
    return [account for account in accounts if chosen(account.person.session)], notes


def _check_agreed(due: Sequence[Payment], agreed: Collection[str] | None) -> None:
    if agreed is not None and {payment.mark for payment in due} != set(agreed):
        raise InputError(
            "What is due has changed since that page was opened, so nothing was entered. "
            "Open Payments again."
        )


def _interrupted(ledger: Ledger) -> Batch | None:
    return ledger.batches[-1] if ledger.delivered < len(ledger.batches) else None


def _interruption_notes(batch: Batch) -> list[str]:
    again = (
        f"Batch {batch.number} was entered, but then interrupted, so here it is again. Do not pay "
        "it if you already have. Then run jrg pay once more, for anyone who is new."
    )
    return [again, *to_do(batch.payments)]


def _check_folder(folder: Path) -> None:
    """Another study's bonus files would lie among ours, and be paid again."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} holds another batch's files. Choose another --out.")
