"""Gives a table's cells the types that its codebook states.

A log repeats few distinct values, so each is converted once.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs.rows import FILE, LINE, RowError, refuse
from design.codebook import OWN, Codebook, Column
from solver.errors import InputError, TooLargeError

LONGEST_LABEL = 1000
_LARGEST_WHOLE = 10**9
_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "."})
_WITHHELD = ("CONSENT_REVOKED", "DATA_EXPIRED")
"""What Prolific writes in place of a person's answer."""
_FLAGS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[+-]?[0-9]+)?")
_GROUPED = re.compile(
    r"([+-]?[1-9][0-9]{0,2}([,. '\u202f])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?"
)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def typed(frame: pd.DataFrame, codebook: Codebook) -> pd.DataFrame:
    """The codebook's columns, all there and with defaults filled in, and then the frame's others.

    Whole numbers are int64, or Int64 where they may be missing. A missing label is "".
    """
    frame = frame.reset_index(drop=True)
    if FILE not in frame or LINE not in frame:
        frame = frame.assign(**{FILE: "The table", LINE: np.arange(len(frame)) + 2})
    missing = [name for name in codebook.required if name not in frame]
    if missing:
        raise InputError(f"The table has no column {', '.join(missing)}.")
    for name in list(_meant_otherwise(frame, codebook)):
        frame[OWN + name] = covariate(frame.pop(name))
    columns = {}
    known = [
        name
        for name in codebook.header(len(frame.columns))
        if name in frame or name in codebook.names
    ]
    for name in dict.fromkeys([*known, *frame]):
        column = codebook.find(str(name))
        if column is None or column.name.endswith("*"):
            columns[name] = frame[name]
        else:
            columns[name] = _column(frame, name, column, name in codebook.required)
    return pd.DataFrame(columns, copy=False)


def covariate(cells: pd.Series) -> pd.Series:
    """A column that no codebook knows: numbers if every cell is one, and otherwise text.

    1,250 is a number only if another cell, such as 0,5, shows that commas mark decimals.
    """
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts = ["" if text in _WITHHELD else text for text in map(text_of, distinct)]
    commas = [text for text in texts if "," in text]
    try:
        if any(map(_THOUSANDS_OR_DECIMALS.fullmatch, commas)) and not any(
            map(_has_decimal_comma, commas)
        ):
            raise ValueError("ambiguous")
        values = pd.Series([_number(text) for text in texts], dtype=float)
    except ValueError:
        values = pd.Series([None if text in ("", "NA") else text for text in texts], dtype="str")
    return values.take(codes).set_axis(cells.index)


def text_of(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return unicodedata.normalize("NFC", str(cell)).replace("\xa0", " ").strip()


def _meant_otherwise(frame: pd.DataFrame, codebook: Codebook) -> Iterator[str]:
    for column in codebook.columns:
        if column.added and column.name in frame and OWN + column.name not in frame:
            cells = [cell for cell in frame[column.name].unique() if not _is_missing(cell)]
            if cells and not any(_is_readable(cell, column) for cell in cells):
                yield column.name


def _is_missing(cell: Any) -> bool:
    return text_of(cell).casefold() in _MISSING


def _is_readable(cell: Any, column: Column) -> bool:
    try:
        _READERS[column.kind](cell, column)
    except ValueError:
        return False
    return True


def _column(frame: pd.DataFrame, name: str, column: Column, required: bool) -> pd.Series:
    if name in frame:
        codes, distinct = pd.factorize(frame[name], use_na_sentinel=False)
    else:
        codes, distinct = np.zeros(len(frame), dtype=int), [""]
    if column.kind == "whole" and name in frame and frame[name].dtype.kind == "O":
        distinct = _without_thousands_marks(distinct)
    values, problems = [], {}
    for code, cell in enumerate(distinct):
        try:
            value = _READERS[column.kind](cell, column)
            if value is None and required:
                raise ValueError("but every row needs one")
        except ValueError as reason:
            problems[code], value = reason, None
        values.append(column.default if value is None else value)
    if problems and not column.recomputed:
        too_large = isinstance(next(iter(problems.values())), TooLargeError)
        refuse(
            frame,
            np.isin(codes, list(problems)),
            lambda row: (
                f"{name} is {_shown(distinct[codes[row.name]])}, {problems[codes[row.name]]}."
            ),
            TooLargeError if too_large else RowError,
        )
    if column.kind in ("label", "text", "choice"):
        converted = pd.Series([value or "" for value in values], dtype="str")
    else:
        whole = "int64" if required or column.default is not None else "Int64"
        converted = pd.Series(values, dtype=float if column.kind == "number" else whole)
    return converted.take(codes).reset_index(drop=True)


def _without_thousands_marks(cells: Iterable[Any]) -> list[Any]:
    """Beside a plain 950, 1.000 is a thousand. Where all have decimals, as 0.000 has, it is 1."""
    texts = [text_of(cell) for cell in cells]
    if not any(text.isdecimal() for text in texts):
        return texts
    return [re.sub(r"^([1-9][0-9]{0,2})[.,]([0-9]{3})$", r"\1\2", text) for text in texts]


def _shown(cell: Any) -> str:
    text = text_of(cell)
    return repr(text[:40] + "…" * (len(text) > 40)) if text else "empty"


def _number(cell: Any) -> float | None:
    text = text_of(cell).casefold().replace("−", "-")
    if text in _MISSING:
        return None
    if not _NUMBER.fullmatch(text) and (grouped := _GROUPED.fullmatch(text)):
        text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError("which is no number")
    return number


def _has_decimal_comma(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and not _THOUSANDS_OR_DECIMALS.fullmatch(text)


def _whole(cell: Any, column: Column) -> int | None:
    number = _number(cell)
    if number is None:
        return None
    if not number.is_integer() or number < column.least:
        raise ValueError(f"but must be a whole number from {column.least}")
    most = _LARGEST_WHOLE if column.most is None else column.most
    if number > most:
        raise TooLargeError(f"past the limit of {most:,}")
    return int(number)


def _flag(cell: Any, _: Column) -> int | None:
    word = text_of(cell).casefold()
    number = _FLAGS[word] if word in _FLAGS else _number(cell)
    if number not in (None, 0, 1):
        raise ValueError("but must be 0 or 1")
    return None if number is None else int(number)


def _choice(cell: Any, column: Column) -> str | None:
    word = text_of(cell).casefold()
    for choice in column.choices:
        if choice.casefold() == word:
            return choice
    if word in _MISSING:
        return None
    raise ValueError(f"but must be one of {', '.join(column.choices)}")


def _label(cell: Any, column: Column) -> str | None:
    text = text_of(cell)
    if len(text) > LONGEST_LABEL:
        raise TooLargeError(f"past the limit of {LONGEST_LABEL:,} characters")
    if column.pattern and not re.fullmatch(column.pattern, text):
        if _is_missing(text):
            return None
        raise ValueError(f"but must be like {column.default!r}")
    return text or None


_READERS: dict[str, Callable[[Any, Column], Any]] = {
    "label": _label,
    "text": lambda cell, _: text_of(cell) or None,
    "whole": _whole,
    "number": lambda cell, _: _number(cell),
    "flag": _flag,
    "choice": _choice,
}
