"""The ledger of batches, which keeps anyone from being paid twice. The record holds a copy."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

from design.design import is_online
from lab.files import write_whole
from lab.record.known_sessions import LEDGER_PATH
from lab.record.store import Store
from lab.study.private import keep_out_of_git
from solver.errors import InputError

PAYMENTS_FOLDER = Path(LEDGER_PATH).parent.name
TRIAL = "rehearsal"
_FORMAT = 3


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
    began: float | None = None
    """When they left the consent page."""
    platform_study: str = ""
    reward: str = ""
    """The show-up fee, where a platform pays it on approval."""
    has_code: bool = True
    """Whether they have reached the page with their completion code."""
    by_hand: bool = False
    """Whether they are kept out of the platform's bonus file."""
    in_export: str = ""
    """Their label in the research data."""
    trial: bool = False
    """Whether it is for a demo or a rehearsal, and so apart from what their id earns elsewhere."""

    def __post_init__(self) -> None:
        if not Decimal(self.amount).is_finite():
            raise ValueError(f"{self.amount} is no amount")

    @property
    def platform_id(self) -> str:
        """Casefolded. Empty in the lab."""
        return self.label.casefold() if is_online(self.platform) else ""

    @property
    def mark(self) -> str:
        """A short name for exactly this payment, by which a page says what it showed."""
        return sha256(repr(astuple(self)).encode()).hexdigest()[:16]

    @property
    def remark(self) -> str:
        """What the files alone do not settle."""
        remarks = {
            TRIAL: self.trial,
            "in no bonus file": self.by_hand,
            "no code: approve by hand": not (self.has_code or self.by_hand),
        }
        return "; ".join(remark for remark, applies in remarks.items() if applies)


@dataclass(frozen=True)
class Batch:
    number: int
    time: str
    payments: tuple[Payment, ...]
    from_sheet: bool = False
    """Whether it was entered again from its sheet, which has no times."""

    def is_same(self, other: "Batch") -> bool:
        """Two copies of a study may each have paid the same, and that is two batches."""
        own, theirs = (
            {(p.participant, Decimal(p.earned), Decimal(p.amount)) for p in batch.payments}
            for batch in (self, other)
        )
        return own == theirs if self.from_sheet or other.from_sheet else self == other


@dataclass(frozen=True)
class Ledger:
    batches: tuple[Batch, ...] = ()
    delivered: int = 0
    """How many of the batches have had their files written and shown."""
    unsure_since: str = ""
    """The time of the backup that it came from, while later batches may exist elsewhere.

    It is part of the ledger, so putting the study's latest ledger in its place ends the doubt.
    """

    @property
    def payments(self) -> list[Payment]:
        return [payment for batch in self.batches for payment in batch.payments]

    def continues(self, earlier: "Ledger") -> bool:
        same = map(Batch.is_same, self.batches, earlier.batches)
        return len(self.batches) >= len(earlier.batches) and all(same)

    def to_json(self) -> str:
        return json.dumps({"format": _FORMAT, **asdict(self)}, indent=1)


_LEDGER = TypeAdapter(Ledger)


def totals(payments: Iterable[Payment]) -> dict[str, Decimal]:
    """The sum of the amounts in each currency."""
    sums: dict[str, Decimal] = {}
    for payment in payments:
        sums[payment.currency] = sums.get(payment.currency, 0) + Decimal(payment.amount)
    return sums


def read_ledger(study: Path) -> list[Batch]:
    """The batches that the study's folder holds."""
    return list(ledger_file(study).batches)


def ledger_file(study: Path) -> Ledger:
    path = study / LEDGER_PATH
    return parse(path.read_bytes(), str(path)) if path.exists() else Ledger()


def ledger_copy(store: Store) -> Ledger:
    copy = store.ledger_copy()
    return parse(copy, "The record's copy of the ledger") if copy else Ledger()


def whole_ledger(study: Path, store: Store) -> Ledger:
    """The ledger, unless the record or the payment files show that it lacks a batch."""
    # These two are written after the ledger, and so are read before it.
    copy, folders = ledger_copy(store), batch_numbers(study)
    ledger, path = ledger_file(study), study / LEDGER_PATH
    if not ledger.continues(copy) and not copy.continues(ledger):
        raise InputError(
            f"{path} and the record hold different payments. Use the study's own payments folder."
        )
    if (paid := max([len(copy.batches), *folders])) > len(ledger.batches):
        state = f"ends at batch {len(ledger.batches)}" if path.exists() else "is missing"
        advice = ", or run jrg pay --recover-ledger" if paid == len(copy.batches) else ""
        raise InputError(
            f"{path} {state}, yet batch {paid} was entered. Put the latest ledger back{advice}."
        )
    return ledger if path.exists() else copy


def save(study: Path, store: Store, ledger: Ledger) -> None:
    text = ledger.to_json()
    write_whole(study / LEDGER_PATH, text)
    store.keep_ledger_copy(text)


def lock_ledger(study: Path) -> FileLock:
    (study / PAYMENTS_FOLDER).mkdir(exist_ok=True)
    keep_out_of_git(study)
    return FileLock(study / PAYMENTS_FOLDER / "ledger.lock")


def latest(ledgers: Sequence[Ledger]) -> Ledger | None:
    """The one that continues all the others, or None if they hold different payments."""
    longest = max(ledgers, key=lambda one: (len(one.batches), one.delivered, one.unsure_since))
    return longest if all(map(longest.continues, ledgers)) else None


def batch_numbers(study: Path) -> list[int]:
    names = (path.name.removeprefix("batch-") for path in (study / PAYMENTS_FOLDER).glob("batch-*"))
    return [int(name) for name in names if name.isdecimal()]


class DamagedLedgerError(InputError):
    """A ledger that cannot be read."""


def parse(text: str | bytes, name: str) -> Ledger:
    try:
        stored = json.loads(text)
        if stored["format"] <= _FORMAT:
            # Format 1 did not note deliveries.
            return _LEDGER.validate_python({"delivered": len(stored["batches"]), **stored})
    except (ValueError, ArithmeticError, KeyError, TypeError, RecursionError):
        raise DamagedLedgerError(
            f"{name} is damaged. Put the latest one back, or run jrg pay --recover-ledger."
        ) from None
    raise InputError(f"{name} comes from a newer jrg. Upgrade jrg.")
