"""Reads tables as people save them, and tells from each header which table it is."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.logs.reading import Reading
from analysis.logs.rows import FILE, LINE, refuse
from analysis.logs.sheets import Sheet, sheets
from analysis.logs.spreadsheet import from_text
from analysis.logs.typed import covariate, text_of
from design.codebook import OWN, Codebook
from solver.errors import InputError, unknown

# A column that only that one of oTree's own exports has.
_OTREE_EXPORTS = {
    "epoch_time_completed": "page times",
    "nickname": "chat log",
    "player.id_in_group": "per-app table",
    "participant.id_in_session": "“All apps” table",
    "participant.code": "“All apps” table",
}


class FoundTable(NamedTuple):
    name: str
    codebook: Codebook
    cells: pd.DataFrame
    """The codebook's columns are still text."""
    assumed_encoding: str
    mapped: set[str]
    """Those of our columns that were found under the researcher's headings."""


def read_tables(path: Path, codebooks: Sequence[Codebook], reading: Reading) -> list[FoundTable]:
    """Each table in the file, with the codebook whose columns it has."""
    known = {_plain(name) for codebook in codebooks for name in codebook.names}
    known |= {*_OTREE_EXPORTS, *map(_plain, reading.columns.values())}
    values = {_plain(name): value for name, value in reading.values.items()}
    for name in values:
        if not any(codebook.find(name) for codebook in codebooks) and len(codebooks) > 1:
            raise unknown("column to set:", name, sorted(known - set(_OTREE_EXPORTS)))
    found = sheets(path, lambda row: len(known.intersection(map(_plain, row))), reading.encoding)
    # Of two codebooks that fit alike, the one that has the file's name comes first.
    codebooks = sorted(codebooks, key=lambda codebook: codebook.file != path.name)
    fits = []
    for sheet in found:
        names = _renamed(sheet.header, reading.columns)
        header = {*map(_plain, names), *values}
        fits.append((sheet, names, header, _closest(header, codebooks)))
    # A workbook's other sheets, such as notes, are passed over. A log with a flaw is not.
    tables = []
    for sheet, names, header, book in [f for f in fits if _share(*f[2:]) > 0.5] or fits[:1]:
        _check_header(sheet, header, book)
        cells = _with_values(_read(sheet, names, book, reading.labels), book, values)
        headings = set(map(_plain, sheet.header))
        mapped = {ours for ours, theirs in reading.columns.items() if _plain(theirs) in headings}
        tables.append(FoundTable(sheet.name, book, cells, sheet.assumed_encoding, mapped))
    if not tables:
        raise InputError(f"{path} has no sheets.")
    return tables


def _renamed(header: Sequence[str], columns: Mapping[str, str]) -> list[str]:
    """A column whose name another one takes is kept as the researcher's own."""
    ours = {_plain(theirs): name for name, theirs in columns.items()}
    if len(ours) < len(columns):
        raise InputError("One column of the files cannot be read as two of ours.")
    taken = {_plain(ours[name]) for name in map(_plain, header) if name in ours}
    return [ours.get(_plain(name), OWN * (_plain(name) in taken) + name) for name in header]


def _with_values(cells: pd.DataFrame, book: Codebook, values: Mapping[str, object]) -> pd.DataFrame:
    """A table of people takes only a session, since the other values describe games."""
    for name, value in values.items():
        if book.find(name) and (book.find("game") or name == "session"):
            if name in cells and len(cells):
                raise InputError(f"{name} cannot be set: {cells[FILE].iloc[0]} has that column.")
            cells = cells.assign(**{name: text_of(value)})
    return cells


def _plain(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", text_of(heading).casefold())


def _missing(header: set[str], codebook: Codebook) -> list[str]:
    return [name for name in codebook.required if _plain(name) not in header]


def _share(header: set[str], codebook: Codebook) -> float:
    return 1 - len(_missing(header, codebook)) / max(len(codebook.required), 1)


def _closest(header: set[str], codebooks: Sequence[Codebook]) -> Codebook:
    """The codebook with the most required columns present. A log may also have an `outcome`."""

    def fit(codebook: Codebook) -> int:
        return len(codebook.required) - 2 * len(_missing(header, codebook))

    plausible = [codebook for codebook in codebooks if _share(header, codebook) > 0.5]
    return max(plausible, key=fit, default=codebooks[0])


def _check_header(sheet: Sheet, header: set[str], codebook: Codebook) -> None:
    missing = _missing(header, codebook)
    if not missing:
        return
    for column, export in _OTREE_EXPORTS.items():
        if column in header:
            raise InputError(
                f"{sheet.name} is oTree's {export}, which holds no moves. On oTree's Data page, "
                "download the custom export of the game's app, such as jrg_free_roll "
                "(custom_export), or run `jrg export` and use its decisions.csv."
            )
    if not any(map(_plain, sheet.header)):
        raise InputError(f"{sheet.name} is empty, or has no header near its top.")
    raise InputError(
        f"{sheet.name} has no column {', '.join(missing)}. "
        f"A table like {codebook.file} needs: {', '.join(codebook.required)}. "
        f"Name your own with --column {missing[0]}=HEADING, or give all rows one value with --set."
    )


def _read(
    sheet: Sheet, headings: list[str], codebook: Codebook, labels: frozenset[str]
) -> pd.DataFrame:
    cells = _without_filler(sheet.body(), sheet.header)
    names = [_name(heading, codebook) for heading in headings]
    if _has_row_names(cells, names):
        names.insert(0, "")
    twice = [name for name, times in Counter(names).items() if name and times > 1]
    if twice:
        raise InputError(f"{sheet.name} has more than one column {twice[0]}.")
    frame = pd.DataFrame({FILE: sheet.name, LINE: cells.index}, index=cells.index)
    beyond = _filled(cells.iloc[:, len(names) :]).any(axis=1)
    refuse(
        frame, beyond, lambda _: "the row has more cells than the header has columns.", InputError
    )
    columns = {}
    for position, name in enumerate(names):
        if name and name not in frame:
            column = codebook.find(name)
            values = _unescaped(cells[position])
            known = column is not None and not column.name.endswith("*")
            if name in labels:
                values = values.astype("str").replace("", None).astype("category")
            columns[name] = values if known or name in labels else covariate(values)
    return pd.concat([pd.DataFrame(columns), frame], axis=1)


def _unescaped(cells: pd.Series) -> pd.Series:
    """Where both =1 and '=1 occur, the apostrophe is no escape, and they are two labels."""
    plain = cells.map(from_text)
    return plain if plain.nunique() == cells.nunique() else cells


def _name(heading: str, codebook: Codebook) -> str:
    """The researcher's own columns keep their spelling, since formulas name them."""
    return _plain(heading) if codebook.find(_plain(heading)) else from_text(text_of(heading))


def _filled(cells: pd.DataFrame) -> np.ndarray:
    filled = np.zeros(cells.shape, dtype=bool)
    for position, (_, column) in enumerate(cells.items()):
        texts = np.array([bool(cell.strip()) for cell in column.cat.categories], dtype=bool)
        filled[:, position] = texts[column.cat.codes]
    return filled


def _without_filler(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Drops empty rows, comments, and the header where files were joined end to end."""
    filled = _filled(cells).sum(axis=1)
    comments = [cell for cell in cells[0].cat.categories if cell.startswith("#")]
    comment = (filled <= 2) & cells[0].isin(comments)
    repeated = np.all([cells[at] == heading for at, heading in enumerate(header)], axis=0)
    return cells[(filled > 0) & ~comment & ~repeated]


def _has_row_names(cells: pd.DataFrame, names: list[str]) -> bool:
    """R's write.table starts each row with its number, and gives that column no heading."""
    if cells.shape[1] != len(names) + 1 or cells.empty or not cells[0].is_unique:
        return False
    return all(cell.isdigit() for cell in cells[0])
