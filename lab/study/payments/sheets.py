"""A batch's files: the sheet of everyone, and the platforms' bonus files."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from io import StringIO
from operator import attrgetter
from pathlib import Path
from typing import Any

from analysis.logs.spreadsheet import write_csv
from lab.files import draft_of, write_whole
from lab.study.payments.ledger import TRIAL, Batch, Payment
from solver.errors import InputError

_REASON = "Your earnings in our study of decisions in games. Thank you for taking part."
_MTURK_HEADER = ("WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken")
_COLUMNS = {
    "session": "session",
    "platform": "platform",
    "seat_or_id": "label",
    "participant": "participant",
    "outcome": "outcome",
    "currency": "currency",
    "earned": "earned",
    "pay": "amount",
    "reward": "reward",
    "remark": "remark",
    "platform_study": "platform_study",
    "in_export": "in_export",
}
"""The sheet's headings, and the attribute of a payment that each shows."""
_AMOUNTS = ("earned", "pay", "reward")
_NUMBER = "[0-9]+([.,][0-9]+)?"
_FORMS = dict.fromkeys(("session", "platform", "participant"), r"\w+")
_FORMS |= {"currency": ".+", "earned": _NUMBER, "pay": _NUMBER, "reward": f"({_NUMBER})?"}
_LONGEST_LIST = 200
"""Prolific advises no more in one request."""


def write_batch(batch: Batch, folder: Path) -> list[Path]:
    """Writes the sheet, as CSV and as a workbook, and the bonus files. Returns their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = list(map(attrgetter(*_COLUMNS.values()), batch.payments))
    with draft_of(sheet := folder / "sheet.csv") as draft:
        write_csv(draft, list(_COLUMNS), rows)
    bonuses = {folder / name: payments for name, payments in bonus_files(batch).items()}
    for path, payments in bonuses.items():
        write_whole(path, _bonuses(payments, batch.number))
    with draft_of(workbook := folder / "sheet.xlsx") as draft:
        _write_workbook(draft, f"Batch {batch.number}", rows)
    return [sheet, *bonuses, workbook]


def read_sheet(path: Path) -> tuple[Payment, ...]:
    """The payments of a sheet that `write_batch` wrote, even if a spreadsheet has saved it."""
    from analysis.logs.sheets import sheets

    def headings(row: Sequence[str]) -> list[str]:
        return ["_".join(cell.lower().split()) for cell in row]

    needed = list(_COLUMNS)[:8]
    for sheet in sheets(path, lambda row: len(set(headings(row)) & set(_COLUMNS))):
        if set(header := headings(sheet.header)) >= set(needed):
            rows = [dict(zip(header, row, strict=False)) for row in sheet.body().values]
            # A row that names nobody, such as a total, is no payment.
            named = [row for row in rows if row["participant"] or row["outcome"]]
            if payments := tuple(_payment(row, path) for row in named):
                return payments
    raise InputError(
        f"{path} is no sheet of a batch, which has payments under {', '.join(needed)}. Give the "
        "batch's sheet.xlsx or sheet.csv."
    )


def _payment(row: Mapping[str, str], path: Path) -> Payment:
    """A row that is misread would leave its person to be paid again."""
    for heading, form in _FORMS.items():
        if not re.fullmatch(form, cell := row.get(heading, "")):
            who = row["participant"] or "a payment"
            raise InputError(f"In {path}, the column {heading} cannot hold {cell!r} for {who}.")
    cells: dict[str, Any] = {
        name: row.get(heading, "").replace(",", ".")
        if heading in _AMOUNTS
        else row.get(heading, "")
        for heading, name in _COLUMNS.items()
        if name != "remark"
    }
    return Payment(assignment="", trial=TRIAL in row.get("remark", ""), **cells)


def bonus_files(batch: Batch) -> dict[str, list[Payment]]:
    """By the file's name. Prolific takes a list only if all in it are from one of its studies."""
    lists: dict[tuple[str, str, str], list[Payment]] = {}
    for p in batch.payments:
        if p.platform in ("prolific", "mturk") and p.label and not p.by_hand:
            study = p.platform_study.casefold() if p.platform == "prolific" else ""
            lists.setdefault((p.platform, p.session, study), []).append(p)
    studies = Counter(session for _, session, _ in lists)
    files: dict[str, list[Payment]] = {}
    for (platform, session, study), payments in lists.items():
        # The STUDY_ID came in a visitor's link.
        which = "-" + (re.sub(r"[^a-z0-9]", "_", study) or "no-study")
        name = f"{platform}-{session}{which if studies[session] > 1 else ''}"
        # Prolific refuses an amount of zero.
        paid = [payment for payment in payments if Decimal(payment.amount)]
        starts = range(0, len(paid), _LONGEST_LIST if platform == "prolific" else len(paid) + 1)
        for number, start in enumerate(starts, 1):
            part = f"-{number}-of-{len(starts)}" if len(starts) > 1 else ""
            files.setdefault(f"{name}{part}.csv", []).extend(paid[start : start + starts.step])
    return files


def _bonuses(payments: Sequence[Payment], batch: int) -> str:
    writer = csv.writer(text := StringIO(), lineterminator="\n")
    if payments[0].platform == "prolific":
        writer.writerows((p.label, p.amount) for p in payments)
    else:
        writer.writerow(_MTURK_HEADER)
        for p in payments:
            token = f"jrg-{p.session}-{p.participant}-{batch}"
            writer.writerow((p.label, p.assignment, p.amount, _REASON, token))
    return text.getvalue()


def _write_workbook(path: Path, title: str, rows: Sequence[Sequence[str]]) -> None:
    """Excel misreads the CSV's currency signs, and drops a seat's leading zero."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font

    book = Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = title, "A2"
    sheet.page_setup.orientation = "landscape"
    for column, (heading, *values) in enumerate(zip(_COLUMNS, *rows, strict=True), 1):
        top = sheet.cell(1, column, heading)
        top.font = Font(bold=True)
        sheet.column_dimensions[top.column_letter].width = max(map(len, [heading, *values])) + 3
        for row, value in enumerate(values, 2):
            if value and heading in _AMOUNTS:
                sheet.cell(row, column, Decimal(value)).number_format = (
                    "0.00" if "." in value else "0"
                )
            elif value:
                # A label that starts with = stays text.
                sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value)).data_type = "s"
    book.save(path)
