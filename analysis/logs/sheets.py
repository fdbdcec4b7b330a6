"""The cells of CSV files, workbooks and Stata files, as text, with the line that each row is on."""

import codecs
import csv
import io
import re
import struct
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from analysis.logs.typed import text_of
from solver.errors import InputError, TooLargeError

MOST_BYTES = 500 * 10**6
MOST_ROWS = 3_000_000
MOST_COLUMNS = 300
MOST_CELLS = 100_000_000
_TITLE_LINES = 50
_SEPARATORS = ",;\t|"
_WESTERN = "cp1252"

HeaderScore = Callable[[Sequence[str]], int]
"""How much a row looks like a header."""


class Sheet(NamedTuple):
    name: str
    header: list[str]
    body: Callable[[], pd.DataFrame]
    """Reads the rows below the header. Columns are numbered, and the index holds the lines."""
    assumed_encoding: str = ""
    """What the text was taken to be, if it is not Unicode and nobody said."""


def sheets(path: Path, score: HeaderScore, encoding: str | None = None) -> list[Sheet]:
    """A file's tables. A header is the row near the top that `score` rates highest."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    _check_size(path, "bytes", path.stat().st_size, MOST_BYTES)
    encoding = encoding and _encoding_called(encoding)
    if path.suffix.lower() == ".dta":
        return [_stata(path, encoding)]
    if path.suffix.lower() == ".xlsx" or zipfile.is_zipfile(path):
        return list(_workbook(path, score))
    return [_delimited(path, score, encoding)]


def _check_size(name: object, unit: str, size: int, most: int) -> None:
    if size > most:
        raise TooLargeError(f"{name} has {size:,} {unit}, past the limit of {most:,}.")


def _check_shape(name: object, rows: int, columns: int) -> None:
    _check_size(name, "rows", rows, MOST_ROWS)
    _check_size(name, "columns", columns, MOST_COLUMNS)
    _check_size(name, "cells", rows * columns, MOST_CELLS)


def _encoding_called(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"Unknown encoding {name!r}. Use a name such as shift_jis, gbk, cp1251 or mac_roman."
        ) from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """The file's text, and the encoding that was assumed for it, if any."""
    encodings = [encoding] if encoding else ["utf_8", "utf_16", _WESTERN]
    match = charset_normalizer.from_path(path, cp_isolation=encodings, threshold=10).best()
    # A NUL at the start means no text. Further down, someone pasted one into an answer.
    if match is None or re.match(r"\s*[^\n]*\0|(?s:.{0,12})\0", str(match)):
        raise InputError(
            f"{path} is neither a text file nor an xlsx workbook, or its text is not in "
            f"{encoding or f'Unicode or {_WESTERN}'}. Another encoding needs --encoding."
        )
    lines = re.sub(rb"\r\r\n|\r\n?", b"\n", str(match).replace("\0", "").encode())
    assumed = not encoding and match.encoding == _WESTERN and not lines.isascii()
    return lines, _WESTERN * assumed


def _stata(path: Path, encoding: str | None) -> Sheet:
    table, encoded = stata_cells(path, encoding or _WESTERN, MOST_ROWS, MOST_CELLS)
    _check_shape(path, *table.shape)
    cells = table.set_axis(range(table.shape[1]), axis=1).set_axis(table.index + 1)
    assumed = _WESTERN * (encoded and not encoding)
    return Sheet(str(path), list(table), lambda: cells.astype("category"), assumed)


def _delimited(path: Path, score: HeaderScore, encoding: str | None) -> Sheet:
    data, assumed = _utf8(path, encoding)
    top = data[:1_000_000].decode(errors="ignore").split("\n")[:_TITLE_LINES]
    splits = [(line, sep) for line in range(len(top)) for sep in _SEPARATORS]
    line, separator = max(splits, key=lambda split: score(_cells(top[split[0]], split[1])))
    header = _cells(top[line], separator)
    if max(score(_cells(row, " ")) for row in top) > max(score(header), 2):
        raise InputError(
            f"{path} has its columns separated by spaces, which labels and faces may also hold. "
            "Save it with commas, semicolons or tabs. In R, use write.csv, not write.table."
        )
    width = max(len(_cells(row, separator)) for row in top[line:])

    def body() -> pd.DataFrame:
        _check_shape(path, data.count(b"\n"), width)
        return _parse(path, data, separator, line + 1, width)

    return Sheet(str(path), header, body, assumed)


def _cells(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit() - 1]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _parse(path: Path, data: bytes, separator: str, skip: int, width: int) -> pd.DataFrame:
    # Blank lines replace those skipped, so that the parser's messages count from the file's top.
    below = b"".join(data.split(b"\n", skip)[skip:])
    first = separator.encode() * (width - 1)
    try:
        cells = pd.read_csv(
            io.BytesIO(first + b"\n" * skip + below),
            sep=separator,
            header=None,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        reason = str(error).split("C error: ")[-1].strip()
        unclosed = re.fullmatch(r"EOF inside string starting at row (\d+)", reason)
        reason = f"a quote on line {int(unclosed[1]) + 1} never closes" if unclosed else reason
        raise InputError(f"{path} cannot be read as a table: {reason}.") from None
    breaks = sum(_line_breaks(cells[column]) for column in cells)
    cells.index = np.arange(len(cells)) + 1 + np.cumsum(breaks) - breaks
    return cells.iloc[skip:]


def _line_breaks(cells: pd.Series) -> np.ndarray:
    breaks = np.array([cell.count("\n") for cell in cells.cat.categories])
    return np.asarray(breaks[cells.cat.codes])


def _workbook(path: Path, score: HeaderScore) -> Iterator[Sheet]:
    try:
        _check_workbook(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            grids = {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as an xlsx workbook: {error}.") from None
    for name, grid in grids.items():
        yield _worksheet(f"{path}, sheet {name}" if len(grids) > 1 else str(path), grid, score)


def _worksheet(name: str, grid: Sequence[Sequence[object]], score: HeaderScore) -> Sheet:
    top = [[text_of(cell) for cell in row] for row in grid[:_TITLE_LINES]] or [[]]
    line = max(range(len(top)), key=lambda line: score(top[line]))

    def body() -> pd.DataFrame:
        lines = range(line + 2, len(grid) + 1)
        cells = pd.DataFrame(grid[line + 1 :], lines, range(len(top[line])), dtype=object)
        return cells.map(text_of).astype("category")

    return Sheet(name, top[line], body)


def _check_workbook(path: Path) -> None:
    """A small workbook can unpack to a vast one, or put one cell a million rows down."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        _check_size(path, "bytes unpacked", sum(part.file_size for part in parts), MOST_BYTES)
        for part in parts:
            if "worksheets/" in part.filename:
                xml = archive.read(part)
                rows = set(re.findall(rb' r="[A-Z]+([0-9]{1,9})"', xml))
                letters = set(re.findall(rb' r="([A-Z]{1,9})[0-9]', xml))
                width = max(map(_column_number, letters), default=0)
                _check_shape(path, max(map(int, rows), default=0), width)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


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
