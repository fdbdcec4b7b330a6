"""The one type for an estimate with its uncertainty, and estimates as tables."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from math import copysign, inf, isfinite, nan
from typing import Any, Final

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

LEVEL: Final = 0.05


@dataclass(frozen=True)
class Estimate:
    """An estimate with its 95% interval. What the data cannot give is NaN.

    Parameters
    ----------
    estimate, low, high : float
        The estimate and the ends of its interval.
    p_value : float
        Two-sided, against zero.
    std_error : float
        The standard error.
    """

    estimate: float = nan
    low: float = nan
    high: float = nan
    p_value: float = nan
    std_error: float = nan

    @classmethod
    def from_error(cls, value: float, std_error: float, degrees_of_freedom: float) -> "Estimate":
        """With the interval and the p-value of Student's t."""
        value, std_error = float(value), float(std_error)
        if not (isfinite(value) and isfinite(std_error) and degrees_of_freedom > 0):
            return cls(value)
        margin = float(stdtrit(degrees_of_freedom, 1 - LEVEL / 2)) * std_error
        t = abs(value) / std_error if std_error else inf if value else 0.0
        p_value = float(2 * stdtr(degrees_of_freedom, -t))
        return cls(value, value - margin, value + margin, p_value, std_error)

    @property
    def sign(self) -> int:
        """1 or -1 where the interval lies on that side of zero, else 0."""
        return int(self.low > 0) - int(self.high < 0)

    def scaled(self, factor: float) -> "Estimate":
        """In other units, such as percentage points, or with the sign reversed."""
        low, high = (self.low, self.high)[:: int(copysign(1, factor))]
        error = abs(factor) * self.std_error
        return Estimate(factor * self.estimate, factor * low, factor * high, self.p_value, error)

    def clipped(self, least: float, most: float) -> "Estimate":
        """With the interval cut to the values that are possible, such as 0 to 1 for a share."""
        low, high = np.clip([self.low, self.high], least, most).tolist()
        return replace(self, low=low, high=high)

    def columns(self, name: str) -> dict[str, float]:
        """For a table's row: `name`, and `name` with _low, _high, _std_error and _p_value."""
        rest = ("low", "high", "std_error", "p_value")
        return {name: self.estimate, **{f"{name}_{key}": getattr(self, key) for key in rest}}

    def to_json(self) -> dict[str, float | None]:
        """The fields by name, with None for NaN."""
        return {key: value if isfinite(value) else None for key, value in asdict(self).items()}


def as_table(entries: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each entry. An estimate x becomes the columns x, x_low and x_high."""
    table = estimate_table(entries)
    tests = [f"{name}_{part}" for name in table for part in ("std_error", "p_value")]
    return table.drop(columns=tests, errors="ignore")


def estimate_table(entries: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each entry, with `Estimate.columns`. What is no single value is left out."""
    rows = []
    for entry in entries:
        row: dict[str, Any] = {}
        for name, value in entry.items():
            if isinstance(value, Estimate):
                row |= value.columns(name)
            elif not isinstance(value, list | tuple | Mapping):
                row[name] = value
        rows.append(row)
    return pd.DataFrame(rows)
