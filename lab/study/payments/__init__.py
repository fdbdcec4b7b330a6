"""Paying everyone exactly once: what is owed, the ledger of what was paid, and the files."""

from lab.study.payments.batches import Issued, next_batch, recover_ledger, statement
from lab.study.payments.copies import enter_paid
from lab.study.payments.ledger import PAYMENTS_FOLDER, Batch, Payment, read_ledger, totals
from lab.study.payments.owed import Statement
from lab.study.payments.restores import paid_ids
from lab.study.payments.sheets import write_batch

__all__ = [
    "PAYMENTS_FOLDER",
    "Batch",
    "Issued",
    "Payment",
    "Statement",
    "enter_paid",
    "next_batch",
    "paid_ids",
    "read_ledger",
    "recover_ledger",
    "statement",
    "totals",
    "write_batch",
]
