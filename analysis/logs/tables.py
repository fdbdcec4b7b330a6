"""Reads tables as people save them, and tells from each header which table it is."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.logs.rows import FILE, LINE, refuse
from analysis.logs.sheets import Sheet, sheets
from analysis.logs.spreadsheet import from_text
from analysis.logs.typed import covariate, text_of, typed
from design.codebook import Codebook
from solver.errors import InputError

# A column that only that one of oTree's own exports has.
_OTREE_EXPORTS = {
    "epoch_time_completed": "page times",
    "nickname": "chat log",
    "player.id_in_group": "per-app table",
    "participant.id_in_session": "“All apps” table",
    "participant.code": "“All apps” table",
}


def read_tables(path: Path, codebooks: Sequence[Codebook]) -> list[tuple[Codebook, pd.DataFrame]]:
    """Each table in the file, typed by the codebook whose columns it has."""
    known = {name for codebook in codebooks for name in codebook.names}.union(_OTREE_EXPORTS)
    found = sheets(path, lambda row: len(known.intersection(map(_plain, row))))
    fits = [(sheet, _closest(sheet, codebooks)) for sheet in found]
    # A workbook's other sheets, such as notes, are passed over. A log with a flaw is not.
    tables = [(sheet, book) for sheet, book in fits if _share(sheet, book) > 0.5] or fits[:1]
    if not tables:
        raise InputError(f"{path} has no sheets.")
    return [(codebook, _read(sheet, codebook)) for sheet, codebook in tables]


def _plain(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", text_of(heading).casefold())


def _missing(sheet: Sheet, codebook: Codebook) -> list[str]:
    header = set(map(_plain, sheet.header))
    return [name for name in codebook.required if name not in header]


def _share(sheet: Sheet, codebook: Codebook) -> float:
    return 1 - len(_missing(sheet, codebook)) / len(codebook.required)


def _closest(sheet: Sheet, codebooks: Sequence[Codebook]) -> Codebook:
    """The codebook with the most required columns present. A log may also have an `outcome`."""

    def fit(codebook: Codebook) -> int:
        return len(codebook.required) - 2 * len(_missing(sheet, codebook))

    plausible = [codebook for codebook in codebooks if _share(sheet, codebook) > 0.5]
    return max(plausible, key=fit, default=codebooks[0])


def _check_header(sheet: Sheet, codebook: Codebook) -> None:
    missing = _missing(sheet, codebook)
    if not missing:
        return
    header = [name for name in map(_plain, sheet.header) if name]
    for column, export in _OTREE_EXPORTS.items():
        if column in header:
            raise InputError(
                f"{sheet.name} is oTree's {export}, which holds no moves. On oTree's Data page, "
                "download the custom export of the game's app, such as jrg_free_roll "
                "(custom_export), or run `jrg export` and use its decisions.csv."
            )
    if not header:
        raise InputError(f"{sheet.name} is empty, or has no header near its top.")
    raise InputError(
        f"{sheet.name} has no column {', '.join(missing)}. "
        f"A table like {codebook.file} needs: {', '.join(codebook.required)}."
    )


def _read(sheet: Sheet, codebook: Codebook) -> pd.DataFrame:
    _check_header(sheet, codebook)
    cells = _without_filler(sheet.body(), sheet.header)
    names = [_name(heading, codebook) for heading in sheet.header]
    if _has_row_names(cells, names):
        names.insert(0, "")
    twice = [name for name, times in Counter(names).items() if name and times > 1]
    if twice:
        raise InputError(f"{sheet.name} has more than one column {twice[0]}.")
    frame = pd.DataFrame({FILE: sheet.name, LINE: cells.index}, index=cells.index)
    beyond = _filled(cells.iloc[:, len(names) :]).any(axis=1)
    refuse(frame, beyond, lambda _: "the row has more cells than the header has columns.")
    columns = {}
    for position, name in enumerate(names):
        if name and name not in frame:
            column = codebook.find(name)
            values = _unescaped(cells[position])
            known = column is not None and not column.name.endswith("*")
            columns[name] = values if known else covariate(values)
    return typed(pd.concat([pd.DataFrame(columns), frame], axis=1), codebook)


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
