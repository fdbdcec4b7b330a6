"""The entries for treatments and contrasts, laid out as DataFrames."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.statistics.estimate import Estimate

Entries = Iterable[Mapping[str, Any]]

_SIZES = ("shortfall", "bias", "interior_shortfall", "interior_bias", "tracking", "dice_per_turn")
_CONTRAST_COLUMNS = (
    *("first", "second"),
    *(column for name in _SIZES for column in Estimate().columns(name)),
    *("p_value", "rank_p_value", "verdict", "interior_verdict", "paired", "primary"),
    *("adjusted_p_dice_per_turn", "adjusted_p_bias"),
)


def estimate_table(entries: Entries) -> pd.DataFrame:
    """Each estimate becomes five columns. What is no single value is left out."""
    rows = []
    for entry in entries:
        row: dict[str, Any] = {}
        for name, value in entry.items():
            if isinstance(value, Estimate):
                row |= value.columns(name)
            elif not isinstance(value, list | tuple | Mapping | None):
                row[name] = value
        rows.append(row)
    return pd.DataFrame(rows)


def contrast_table(contrasts: Entries) -> pd.DataFrame:
    rows = (
        dict(zip(("first", "second"), each["treatments"], strict=True))
        | dict(each)
        | {f"adjusted_p_{name}": p_value for name, p_value in each["adjusted_p_values"].items()}
        for each in contrasts
    )
    return estimate_table(rows).reindex(columns=list(_CONTRAST_COLUMNS))


def play_table(treatments: Entries) -> pd.DataFrame:
    return estimate_table(
        {"treatment": each["treatment"], "measure": name, **values}
        for each in treatments
        for name, values in each["play"].items()
    )


def rows_by_name(treatments: Entries, key: str, kind: str, size: str) -> pd.DataFrame:
    """A row for each treatment and each estimate that it has under `key`."""
    table = estimate_table(
        {"treatment": each["treatment"], kind: name, size: value}
        for each in treatments
        for name, value in (each[key] or {}).items()
        if pd.notna(value.estimate)
    )
    types = {"treatment": "str", kind: "str"} | dict.fromkeys(Estimate().columns(size), "float64")
    return table.reindex(columns=list(types)).astype(types)


def with_uncertainty(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """These columns, each with whatever the table has of its interval, error and p-value."""
    columns = (column for name in names for column in Estimate().columns(name))
    return table[[column for column in dict.fromkeys(columns) if column in table]]
