"""The cells of a Stata file, as the text that its Data Editor shows."""

import re
import struct
import warnings
from pathlib import Path

import pandas as pd

from analysis.logs.typed import text_of
from solver.errors import InputError


def stata_cells(
    path: Path, encoding: str, most_rows: int, most_cells: int
) -> tuple[pd.DataFrame, bool]:
    """The table, with labelled values as their labels, and whether `encoding` mattered.

    It does in a file from before Stata 14, which does not say how its text is encoded. Reading
    stops one row past the limits.
    """
    with path.open("rb") as file:
        is_unicode = re.match(rb"<stata_dta><header><release>(?!117)", file.read(40))
    try:
        with warnings.catch_warnings(action="ignore"), pd.read_stata(path, iterator=True) as reader:
            rows = min(most_rows, most_cells // max(len(reader.variable_labels()), 1))
            table = reader.read(rows + 1).apply(_as_text)
        if is_unicode or all(cell.isascii() for name in table for cell in table[name].unique()):
            return table, False
        # pandas reads such text as Latin-1, which keeps its bytes.
        return table.map(lambda cell: cell.encode("latin-1").decode(encoding)), True
    except StopIteration:
        raise InputError(f"{path} has no rows.") from None
    except UnicodeError:
        raise InputError(f"{path} has text that is not in {encoding}. Give --encoding.") from None
    except (ValueError, struct.error, KeyError, IndexError, OverflowError) as error:
        raise InputError(f"{path} cannot be read as a Stata file: {error}") from None


def _as_text(column: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    if column.dtype == "float32":
        # By way of its shortest spelling, so that 0.1 does not become 0.10000000149.
        distinct = pd.Index(distinct.to_numpy().astype(str).astype(float))
    texts = [cell if isinstance(cell, str) else text_of(cell) for cell in distinct]
    return pd.Series(texts, dtype="str").take(codes).set_axis(column.index)
