"""Payment files, and the ledger that keeps anyone from being paid twice."""

import csv
import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from pathlib import Path

from filelock import FileLock

from analysis.logs.spreadsheet import write_csv
from design import pay
from design.design import is_online
from design.outcome import Outcome
from lab.logs.tables import iso_time
from lab.record.session import Session
from lab.record.subject import Stage, Subject
from solver.errors import InputError

PAYMENTS_FOLDER = "payments"
LEDGER_FILE = "ledger.json"
_FORMAT = 1
_REASON = "Your earnings in our study of decisions in games. Thank you for taking part."


@dataclass(frozen=True)
class Payment:
    session: str
    participant: str
    platform: str
    label: str
    assignment: str
    outcome: str
    currency: str
    earned: str
    amount: str
    """What this batch pays. Amounts are kept as text, to stay exact."""


@dataclass(frozen=True)
class Batch:
    number: int
    time: str
    payments: tuple[Payment, ...]


def read_ledger(study: Path) -> list[Batch]:
    path = study / PAYMENTS_FOLDER / LEDGER_FILE
    if not path.exists():
        if any(path.parent.glob("batch-*")):
            raise InputError(
                f"{path} is missing, yet batches were paid. Put it back from a backup."
            )
        return []
    try:
        ledger = json.loads(path.read_text(encoding="utf-8"))
        if ledger["format"] > _FORMAT:
            raise InputError(f"{path} comes from a newer jrg. Upgrade jrg.")
        return [
            Batch(batch["number"], batch["time"], tuple(Payment(**p) for p in batch["payments"]))
            for batch in ledger["batches"]
        ]
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Put it back from a backup.") from None


def paid_ids(study: Path) -> dict[str, set[str]]:
    """The platform ids that have been paid, casefolded. A damaged ledger must not stop entry."""
    try:
        payments = [payment for batch in read_ledger(study) for payment in batch.payments]
    except InputError:
        return {}
    return {
        p.label.casefold(): {p.participant} for p in payments if p.label and is_online(p.platform)
    }


def due(sessions: Sequence[Session], ledger: Sequence[Batch], unfinished: bool) -> list[Payment]:
    """What each person is owed beyond what the ledger has paid them, by session and seat."""
    earlier: dict[str, list[Payment]] = {}
    for payment in (payment for batch in ledger for payment in batch.payments):
        earlier.setdefault(payment.session, []).append(payment)
    owed: list[Payment] = []
    for session in sessions:
        paid = _paid(session, earlier.get(session.code, []))
        for subject in sorted(session.subjects.values(), key=lambda s: (len(s.label), s.label)):
            if unfinished or subject.outcome != Outcome.UNFINISHED:
                owed += _owed(session, subject, paid.get(subject))
    return owed


def new_batch(study: Path, sessions: Sequence[Session], unfinished: bool) -> Batch | None:
    """Enters what is due in the ledger. Files come after that, and can be written again."""
    folder = study / PAYMENTS_FOLDER
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "ledger.lock"):
        ledger = read_ledger(study)
        payments = due(sessions, ledger, unfinished)
        if not payments:
            return None
        ledger.append(Batch(len(ledger) + 1, iso_time(time.time()), tuple(payments)))
        with (folder / "ledger.new").open("w", encoding="utf-8") as file:
            json.dump({"format": _FORMAT, "batches": list(map(asdict, ledger))}, file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        (folder / "ledger.new").replace(folder / LEDGER_FILE)
    return ledger[-1]


def write_batch(batch: Batch, folder: Path) -> list[Path]:
    """One sheet of everyone, and a bonus file for each session on Prolific or MTurk."""
    folder.mkdir(parents=True, exist_ok=True)
    sheet = folder / "sheet.csv"
    write_csv(
        sheet,
        (
            "session",
            "platform",
            "seat_or_id",
            "participant",
            "outcome",
            "currency",
            "earned",
            "pay",
        ),
        (
            (
                p.session,
                p.platform,
                p.label,
                p.participant,
                p.outcome,
                p.currency,
                p.earned,
                p.amount,
            )
            for p in batch.payments
        ),
    )
    bonuses: dict[Path, list[Sequence[str]]] = {}
    for p in batch.payments:
        # Prolific refuses an amount of zero.
        if p.label and Decimal(p.amount) and p.platform in ("prolific", "mturk"):
            rows = bonuses.setdefault(folder / f"{p.platform}-{p.session}.csv", _header(p.platform))
            rows.append(_bonus(p, batch.number))
    for path, rows in bonuses.items():
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    return [sheet, *bonuses]


def totals(payments: Sequence[Payment]) -> dict[str, Decimal]:
    sums = dict.fromkeys((payment.currency for payment in payments), pay.ZERO)
    for payment in payments:
        sums[payment.currency] += Decimal(payment.amount)
    return sums


def _paid(session: Session, payments: Sequence[Payment]) -> dict[Subject, Decimal]:
    """People are known by their seat or id: after a restore, a code can pass to someone else."""
    by_label = {s.label.casefold(): s for s in session.subjects.values() if s.label}
    paid: dict[Subject, Decimal] = {}
    for payment in payments:
        subject = session.subjects.get(payment.participant)
        if subject is None or subject.label != payment.label:
            subject = by_label.get(payment.label.casefold())
        if subject:
            paid[subject] = paid.get(subject, pay.ZERO) + Decimal(payment.amount)
    return paid


def _owed(session: Session, subject: Subject, paid: Decimal | None) -> Iterator[Payment]:
    design = session.design
    lines = subject.earnings(design)
    # A platform pays the show-up fee itself, as the study's reward.
    owed = pay.total([line for line in lines if not (design.online and line.reason == "show_up")])
    amount = owed - (paid or pay.ZERO)
    if subject.stage != Stage.CONSENT and (amount > 0 or paid is None):
        yield Payment(
            session.code,
            subject.code,
            design.platform,
            subject.label,
            subject.assignment,
            subject.outcome,
            design.currency,
            str(pay.total(lines)),
            str(amount),
        )


def _header(platform: str) -> list[Sequence[str]]:
    mturk = ("WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken")
    return [mturk] if platform == "mturk" else []


def _bonus(payment: Payment, batch: int) -> Sequence[str]:
    if payment.platform == "prolific":
        return (payment.label, payment.amount)
    token = f"jrg-{payment.session}-{payment.participant}-{batch}"
    return (payment.label, payment.assignment, payment.amount, _REASON, token)
