"""A dataset as CSV with its codebook, and as a labelled Stata file, which R opens too."""

import re
import unicodedata
import warnings
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from textwrap import shorten

import pandas as pd

from analysis.logs.rows import FILE, LINE
from analysis.logs.spreadsheet import write_csv, write_frame
from analysis.report.document import Dataset
from design.codebook import Codebook

_SOURCE = {FILE: "The file that the move was read from.", LINE: "Its line in that file."}
_LONGEST_NAME = 32
_LONGEST_LABEL = 80
_LARGEST = 8e307
# A Stata file records when it was made. A fixed time keeps a rebuilt file the same.
_STAMP = datetime(2000, 1, 1)


def write_dataset(dataset: Dataset, folder: Path) -> list[Path]:
    if FILE in dataset.frame:
        # A folder's name could identify someone, and would differ when a package is rebuilt.
        names = {file: Path(file).name for file in dataset.frame[FILE].unique()}
        dataset = replace(
            dataset, frame=dataset.frame.assign(**{FILE: dataset.frame[FILE].map(names)})
        )
    paths = [folder / f"{dataset.name}{end}" for end in (".csv", "_codebook.csv", ".dta")]
    write_frame(paths[0], dataset.frame)
    meanings = [(name, _meaning(dataset.codebook, name)) for name in dataset.frame]
    write_csv(paths[1], ["column", "meaning"], meanings)
    _write_stata(dataset, paths[2])
    return paths


def _meaning(codebook: Codebook, name: str) -> str:
    column = codebook.find(str(name))
    return column.meaning if column else _SOURCE.get(name, f"The researcher's own column {name}.")


def _write_stata(dataset: Dataset, path: Path) -> None:
    columns: dict[str, pd.Series] = {}
    labels = {}
    for name, values in dataset.frame.items():
        legal = _stata_name(name, set(columns))
        column = dataset.codebook.find(name)
        columns[legal] = _stata_values(values, column.choices if column else ())
        labels[legal] = shorten(_meaning(dataset.codebook, name), _LONGEST_LABEL, placeholder="…")
    with warnings.catch_warnings(action="ignore", category=pd.errors.InvalidColumnName):
        pd.DataFrame(columns).to_stata(
            path,
            version=118,
            write_index=False,
            variable_labels=labels,
            data_label=dataset.codebook.title[:_LONGEST_LABEL],
            time_stamp=_STAMP,
        )


def _stata_name(name: str, taken: set[str]) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = re.sub(r"^(?![A-Za-z])", "v", re.sub(r"\W", "_", plain))
    legal, number = stem[:_LONGEST_NAME], 1
    while legal in taken:
        number += 1
        legal = f"{stem[: _LONGEST_NAME - 4]}_{number}"
    return legal


def _stata_values(values: pd.Series, choices: tuple[str, ...]) -> pd.Series:
    if pd.api.types.is_bool_dtype(values):
        return values.astype("Int8" if values.hasnans else "int8")
    if pd.api.types.is_integer_dtype(values):
        return values.astype("float64" if values.hasnans else "int64")
    if pd.api.types.is_numeric_dtype(values):
        # Stata has no infinity.
        return values.astype(float).where(abs(values) < _LARGEST)
    values = values.astype("str")
    if choices:
        return values.where(values != "").astype(pd.CategoricalDtype(choices))
    texts = values.fillna("").astype("str")
    # Stata pads every row to the longest text, so long ones become labelled codes.
    return texts.astype("category") if max(map(len, texts.unique()), default=0) > 100 else texts
