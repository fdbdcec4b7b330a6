"""Setting what people have earned against what the ledger has paid them.

A person is owed the most that any record of the study has shown as theirs, less all their
payments. Online, a person is a platform id. In the lab, a seat or an open page can pass to someone
else after a restore, so there a person is one answer to the consent page.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from lab.study.payments.claims import Claim
from lab.study.payments.ledger import Payment


class Statement(NamedTuple):
    due: list[Payment]
    notes: list[str]
    """All that the researcher must know before paying."""


@dataclass
class Account:
    """One person's earnings and payments."""

    recorded: list[Claim] = field(default_factory=list)
    lost: list[Claim] = field(default_factory=list)
    """From records that a restore has replaced."""
    payments: list[Payment] = field(default_factory=list)

    @property
    def claim(self) -> Claim | None:
        claims = [*self.recorded, *self.lost]
        return max(claims, key=lambda c: (c.final, Decimal(c.payment.amount)), default=None)

    @property
    def person(self) -> Payment:
        return self.claim.payment if self.claim else self.payments[-1]

    @property
    def balance(self) -> Decimal:
        earned = Decimal(self.claim.payment.amount) if self.claim else Decimal()
        return earned - sum(Decimal(payment.amount) for payment in self.payments)

    @property
    def open(self) -> bool:
        """Everyone is in a batch once, even with nothing to pay."""
        return bool(self.claim) and (self.balance > 0 or not self.payments)

    @property
    def final(self) -> bool:
        return self.claim is not None and self.claim.final


def accounts_of(
    recorded: Sequence[Claim], lost: Sequence[Claim], payments: Sequence[Payment]
) -> list[Account]:
    # Format 1's payments do not say when a person began. They went to the first at that place.
    claimed = sorted((c.payment for c in (*recorded, *lost)), key=lambda p: -(p.began or 0))
    first_began = {(p.session, p.participant, p.label): p.began for p in claimed}
    accounts: dict[object, Account] = {}

    def account(payment: Payment) -> Account:
        place = (payment.session, payment.participant, payment.label)
        began = first_began.get(place) if payment.began is None else payment.began
        person = (payment.platform_id, payment.currency) if payment.platform_id else (place, began)
        return accounts.setdefault(person, Account())

    for claim in recorded:
        account(claim.payment).recorded.append(claim)
    for claim in lost:
        account(claim.payment).lost.append(claim)
    for payment in payments:
        account(payment).payments.append(payment)
    return list(accounts.values())


def settle(accounts: Sequence[Account], unfinished: bool, by_hand: Collection[str]) -> Statement:
    """`by_hand` are the platform ids, casefolded, to keep out of the bonus files."""
    paying = [account for account in accounts if account.open and (unfinished or account.final)]
    due = [
        replace(p, amount=str(account.balance), by_hand=p.by_hand or p.platform_id in by_hand)
        for account in paying
        for p in [account.person]
    ]
    notes = [*_discrepancies(accounts), *_shared_seats(paying, accounts), *to_do(due)]
    if waiting := sum(account.open for account in accounts) - len(paying):
        notes.append(f"Not finished, and so not paid yet: {waiting}. See --unfinished.")
    return Statement(due, notes)


def to_do(payments: Sequence[Payment]) -> Iterator[str]:
    """What a batch's files do not pay."""
    codeless = [p for p in payments if not (p.has_code or p.by_hand)]
    for reward in dict.fromkeys(p.currency + p.reward for p in codeless):
        yield (
            f"These have no completion code. Approve them by hand on the platform, or they do not "
            f"get their fee of {reward}, which is in no bonus: "
            f"{_names(p for p in codeless if p.currency + p.reward == reward)}."
        )
    if nameless := [p for p in payments if p.by_hand and not p.label]:
        yield f"Came without a platform id, and so are in no bonus file: {len(nameless)}."
    if tests := [p for p in payments if p.by_hand and p.label]:
        yield f"Taken for test ids, and so in no bonus file: {_names(tests)}."


def _discrepancies(accounts: Sequence[Account]) -> Iterator[str]:
    if gone := [a.person for a in accounts if not a.recorded and (a.final or a.payments)]:
        yield (
            "A restore has taken these people out of the record, and so out of the data. "
            f"They keep their pay: {_names(gone)}."
        )
    for account in accounts:
        person = account.person
        if account.claim and account.balance < 0:
            yield (
                f"{_names([person])} has been paid {person.currency}{-account.balance} more than "
                "the record now shows."
            )
        if len(account.recorded) > 1:
            yield f"{person.label} took part more than once, and is paid once: the larger amount."
        elif account.recorded and account.claim not in account.recorded:
            yield f"{_names([person])} keeps what they had earned before a restore."


def _shared_seats(paying: Sequence[Account], accounts: Sequence[Account]) -> Iterator[str]:
    seats = Counter((a.person.session, a.person.label) for a in accounts if a.final or a.payments)
    for account in paying:
        seat = account.person
        others = seats[seat.session, seat.label] - (account.final or bool(account.payments))
        if others and seat.label and account.recorded:
            yield (
                f"Seat {_names([seat])} was also played before a restore. The two count as two "
                "people. If it is one person, pay only one of the amounts."
            )


def _names(payments: Iterable[Payment]) -> str:
    return ", ".join(
        p.label if p.platform_id else f"{p.label or p.participant} of session {p.session}"
        for p in payments
    )
