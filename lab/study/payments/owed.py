"""Setting what people have earned against what the ledger has paid them.

A person is owed the most that any record of the study has shown as theirs, less all their
payments. Online, a person is a platform id, whose trial runs each stand apart. In the lab, a
person is a seat in a session.
"""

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
        return max(claims, key=lambda c: (c.final, Decimal(c.payment.earned)), default=None)

    @property
    def person(self) -> Payment:
        return self.claim.payment if self.claim else self.payments[-1]

    @property
    def balance(self) -> Decimal:
        earned = Decimal(self.claim.payment.amount) if self.claim else Decimal()
        if self.claim and not self.claim.payment.reward:
            # An earlier batch has already left their fee to the platform.
            earned -= max((Decimal(payment.reward or 0) for payment in self.payments), default=0)
        return earned - sum(Decimal(payment.amount) for payment in self.payments)

    @property
    def open(self) -> bool:
        """Everyone is in a batch once, even with nothing to pay."""
        return bool(self.claim) and (self.balance > 0 or not self.payments)

    @property
    def final(self) -> bool:
        return self.claim is not None and self.claim.final


def accounts_of(
    recorded: Sequence[Claim],
    lost: Sequence[Claim],
    payments: Sequence[Payment],
    trials: Collection[str],
) -> list[Account]:
    """`trials` are the sessions that are, or once were, demos or rehearsals."""
    everyone = (*(claim.payment for claim in (*recorded, *lost)), *payments)
    apart = {*trials, *(payment.session for payment in everyone if payment.trial)}
    accounts: dict[tuple[str, ...], Account] = {}

    def account(payment: Payment) -> Account:
        scope = payment.session if payment.session in apart else ""
        seat = (payment.session, payment.label or payment.participant)
        person = (payment.platform_id, payment.currency, scope) if payment.platform_id else seat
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
    notes = [*_discrepancies(accounts), *to_do(due)]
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
        yield f"The platform could not pay these, so they are in no bonus file: {_names(tests)}."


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
        elif account.recorded and any(_is_earlier_run(c, account) for c in account.lost):
            yield f"{_names([person])} also played before a restore, and gets the larger amount."


def _is_earlier_run(claim: Claim, account: Account) -> bool:
    then, now = claim.payment, account.recorded[0].payment
    return claim.final and (then.began, then.earned) != (now.began, now.earned)


def _names(payments: Iterable[Payment]) -> str:
    return ", ".join(
        p.label if p.platform_id else f"{p.label or p.participant} of session {p.session}"
        for p in payments
    )
