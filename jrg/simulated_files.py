"""A slip in a name must not replace real decisions with simulated ones."""

from pathlib import Path

import pandas as pd

from solver.errors import InputError


def refuse_real_data(table: Path) -> None:
    """Passes a table that is not there, is empty, or has only simulated subjects and computers."""
    if not table.exists() or not table.stat().st_size:
        return
    try:
        actors = set(pd.read_csv(table, usecols=["actor"])["actor"])
    except ValueError:
        actors = {"human"}
    if not actors <= {"simulated", "computer", "timeout"}:
        raise InputError(f"{table} exists, and is not a simulated log. Choose another --out.")
