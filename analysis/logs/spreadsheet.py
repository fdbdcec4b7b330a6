"""CSV files in which text stays text when a spreadsheet opens them."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Apostrophes that are already there count too, so that adding one can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def as_text(cell: Any) -> Any:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return int(cell) if isinstance(cell, bool) else cell


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """None becomes an empty cell, and True and False become 1 and 0."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    """Twelve digits leave out the last bits of a float, which differ between machines."""
    import numpy as np

    safe = frame.astype(dict.fromkeys(frame.select_dtypes("bool"), "int8"))
    for name in frame.select_dtypes(["object", "str", "category"]):
        safe[name] = frame[name].map({cell: as_text(cell) for cell in frame[name].unique()})
    for name in frame.select_dtypes("floating"):
        codes, distinct = frame[name].factorize()
        safe[name] = np.array([*(f"{number:.12g}" for number in distinct), ""], dtype=object)[codes]
    safe.rename(columns=as_text).to_csv(path, index=False, lineterminator="\r\n")
