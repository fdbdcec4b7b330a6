"""Checking a study's people against Prolific's export of submissions."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from analysis.logs.sheets import sheets
from design.outcome import Outcome
from lab.record.store import Store
from lab.study.payments.batches import accounts_in, read_earnings
from lab.study.payments.ledger import Payment, whole_ledger
from lab.study.payments.owed import Account
from solver.errors import InputError

# Older exports have the second heading of the submission.
_HEADINGS = {
    "participantid": "person",
    "submissionid": "submission",
    "sessionid": "submission",
    "status": "status",
}
_STATUSES = (
    *("active", "reserved", "awaiting review", "timed out", "returned"),
    *("approved", "partially approved", "screened out", "rejected"),
)
_PAID = ("approved", "partially approved", "screened out")


class Action(StrEnum):
    APPROVE = "approve"
    ASK_FOR_RETURN = "ask_for_return"
    DECIDE = "decide"
    ONLY_ON_PROLIFIC = "only_on_prolific"
    ONLY_IN_STUDY = "only_in_study"
    NONE = "agreed"


class Submission(NamedTuple):
    person: str
    submission: str
    status: str


class CheckedSubmission(NamedTuple):
    action: Action
    id: str
    submission: str
    status: str
    """On Prolific."""
    outcome: str
    """In the study."""
    reason: str


def check(
    study: Path, exports: Sequence[Path], codes: Sequence[str] = ()
) -> tuple[list[CheckedSubmission], list[str]]:
    """What to do about each submission in `exports`, and each person who is in none of them.

    Also returns notes on the study's sessions. This enters nothing in the ledger.
    """
    # Of two exports that hold one submission, the later named counts.
    read = (row for path in exports for row in read_submissions(path))
    submissions = {(s.person.casefold(), s.submission.casefold()): s for s in read}
    with closing(Store.of_study(study)) as store:
        ledger = whole_ledger(study, store)
        accounts, notes = accounts_in(read_earnings(study, store, codes), ledger, codes)
    ours = {a.person.platform_id: a for a in accounts if a.person.platform == "prolific"}
    ours.pop("", None)
    theirs: dict[str, list[Submission]] = {}
    for (person, _), submission in submissions.items():
        theirs.setdefault(person, []).append(submission)
    checked = [row for person, made in theirs.items() for row in _check(ours.get(person), made)]
    checked += [_absent(account.person) for person, account in ours.items() if person not in theirs]
    return sorted(checked, key=lambda row: list(Action).index(row.action)), notes


def read_submissions(path: Path) -> list[Submission]:
    """The ids and statuses of an export. Its other columns hold personal data, and are not kept."""
    found = sheets(path, lambda row: len({_HEADINGS.get(_plain(cell)) for cell in row} - {None}))
    tables = [(sheet, [_HEADINGS.get(_plain(cell)) for cell in sheet.header]) for sheet in found]
    tables = [table for table in tables if set(Submission._fields) <= set(table[1])]
    if not tables:
        raise InputError(
            f"{path} is no export of Prolific's submissions: it needs the columns "
            "Submission id, Participant id and Status."
        )
    statuses, submissions = {_plain(status): status for status in _STATUSES}, []
    for sheet, names in tables:
        cells = sheet.body()[[names.index(name) for name in Submission._fields]]
        for line, *row in cells.itertuples():
            person, submission, status = (cell.strip() for cell in row)
            # Empty rows, a line of totals, or the header where two files were joined.
            if not (person or status) or _plain(status) == "status":
                continue
            if not person:
                raise InputError(f"{sheet.name}, line {line}: there is no id.")
            submissions.append(Submission(person, submission, statuses.get(_plain(status), status)))
    return submissions


def _check(account: Account | None, made: Sequence[Submission]) -> Iterator[CheckedSubmission]:
    """One person's submissions. Only one of them can earn the reward."""
    if account is None:
        for one in made:
            settled = one.status in ("returned", "timed out", "rejected")
            action = Action.NONE if settled else Action.ONLY_ON_PROLIFIC
            yield CheckedSubmission(action, *one, "", "never got past the consent page")
        return
    person = account.person

    def fit(one: Submission) -> tuple[bool, bool, bool]:
        recorded = one.submission.casefold() == person.assignment.casefold()
        return one.status in _PAID, one.status != "returned", recorded

    own = max(made, key=fit)
    for one in made:
        action, reason = _action(account, one.status) if one is own else _second(one.status)
        yield CheckedSubmission(action, *one, person.outcome, reason)


def _action(account: Account, status: str) -> tuple[Action, str]:
    person = account.person
    if status not in _STATUSES:
        return Action.DECIDE, "this status does not say whether they were paid"
    if person.outcome in (Outcome.DECLINED, Outcome.FAILED_QUIZ):
        if status in ("approved", "partially approved"):
            return Action.DECIDE, "approved, though the study promised them nothing"
        waiting = status in ("active", "reserved", "awaiting review")
        return (Action.ASK_FOR_RETURN, "not paid by the study") if waiting else (Action.NONE, "")
    if status == "approved":
        return Action.NONE, ""
    if not (account.final or account.payments):
        if status == "returned":
            return Action.NONE, ""
        return Action.DECIDE, "has not finished: wait, ask for a return, or approve"
    if status in ("awaiting review", "active", "reserved", "timed out"):
        return Action.APPROVE, "" if person.has_code else "has no completion code"
    return Action.DECIDE, f"has earned the fee of {person.currency}{person.reward}"


def _second(status: str) -> tuple[Action, str]:
    if status in _PAID or status not in _STATUSES:
        return Action.DECIDE, "a second submission, which may have been paid"
    settled = status in ("returned", "timed out", "rejected")
    return (Action.NONE, "") if settled else (Action.ASK_FOR_RETURN, "a second submission")


def _absent(person: Payment) -> CheckedSubmission:
    reason = f"came from study {person.platform_study}" if person.platform_study else ""
    return CheckedSubmission(
        Action.ONLY_IN_STUDY, person.label, person.assignment, "", person.outcome, reason
    )


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
