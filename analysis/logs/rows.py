"""Every row remembers where it came from, so that an error can name its file and line."""

from collections.abc import Callable, Mapping
from typing import Any, Final

import numpy as np
import pandas as pd

from solver.errors import InputError

FILE: Final = "source_file"
LINE: Final = "source_line"


class RowError(InputError):
    """Rows that cannot be right, whatever the other games hold. Their games can be skipped."""

    rows: pd.DataFrame
    why: Callable[[pd.Series], str]


def place(row: pd.Series | Mapping[Any, Any]) -> str:
    return f"{row[FILE]}, line {row[LINE]}"


def refuse(
    frame: pd.DataFrame,
    bad: Any,
    why: Callable[[pd.Series], str],
    error: type[InputError] = RowError,
) -> None:
    """Raises an error for the first row that the mask `bad` marks, if there is one."""
    marked = np.flatnonzero(pd.Series(bad).to_numpy(dtype=bool, na_value=False))
    if len(marked):
        row = frame.iloc[marked[0]]
        more = f" The same goes for {count(len(marked) - 1, 'more row')}." * (len(marked) > 1)
        raised = error(f"{place(row)}: {why(row)}{more}")
        if isinstance(raised, RowError):
            raised.rows, raised.why = frame.iloc[marked], why
        raise raised


def refuse_each(frame: pd.DataFrame, problems: Mapping[Any, str]) -> None:
    """Like `refuse`, given what is wrong with each row by its index."""
    refuse(frame, frame.index.isin(problems), lambda row: problems[row.name])


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
