"""The parts of a report. All text is plain; each output format escapes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from design.codebook import Codebook

if TYPE_CHECKING:
    import matplotlib.figure

SIMULATED = "Simulated subjects"
_PARTS = ("_low", "_high", "_std_error", "_p_value")


@dataclass(frozen=True)
class ReportTable:
    name: str
    """The stem of its files."""
    title: str
    frame: pd.DataFrame
    """Column x is shown together with any of x_std_error, x_low, x_high and x_p_value."""
    note: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Format specifications by column, or "p" for a p-value. The default is two decimals."""
    headings: Mapping[str, str] = field(default_factory=dict)
    unfolded: str = ""
    """An estimate whose interval and p-value get columns of their own, not lines below it."""

    @property
    def columns(self) -> list[str]:
        parts = {f"{name}{part}" for name in self.frame for part in _PARTS}
        return [name for name in self.frame if name not in parts - set(self._own_columns)]

    def heading(self, column: str) -> str:
        headings = {**self._own_columns, **self.headings}
        return headings.get(column, column.replace("_", " ").capitalize())

    def is_numeric(self, column: str) -> bool:
        return bool(pd.api.types.is_numeric_dtype(self.frame[column]))

    def rows(self) -> Iterator[list[tuple[str, str, str]]]:
        """Each cell as its value with its standard error, its interval and its p-value."""
        for row in self.frame.to_dict("records"):
            yield [self._cell(row, column) for column in self.columns]

    @property
    def _own_columns(self) -> dict[str, str]:
        return {f"{self.unfolded}_low": "95% interval", f"{self.unfolded}_p_value": "p"}

    def _cell(self, row: Mapping[str, Any], column: str) -> tuple[str, str, str]:
        name = self.unfolded if column in self._own_columns else column
        style = self.formats.get(name, "")
        low, high, error, p_value = (row.get(f"{name}{part}", nan) for part in _PARTS)
        value = shown(row[name], style)
        value += "" if pd.isna(error) else f" ({shown(error, style.lstrip('+'))})"
        interval = "" if pd.isna(low) else f"[{shown(low, style)}, {shown(high, style)}]"
        if name != self.unfolded:
            return value, interval, "" if pd.isna(p_value) else p_text(p_value)
        beside = {f"{name}_low": interval or "–", f"{name}_p_value": shown(p_value, "p")}
        return beside.get(column, value), "", ""


@dataclass(frozen=True)
class ReportFigure:
    name: str
    title: str
    draw: Callable[["matplotlib.figure.Figure"], object]
    note: str = ""
    height: float = 3.2
    """In inches."""
    data: pd.DataFrame | None = None
    """The numbers drawn, which are saved beside the figure."""


Block = str | ReportTable | ReportFigure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    """A text is a paragraph."""
    in_appendix: bool = False
    """The appendix follows the body, and is closed until a reader opens it."""


@dataclass(frozen=True)
class Dataset:
    """Data for R and Stata. The codebook gives the labels."""

    name: str
    frame: pd.DataFrame
    codebook: Codebook


@dataclass(frozen=True)
class Report:
    title: str
    findings: Sequence[str]
    """The conclusions in plain words. They open the report, and the terminal shows them."""
    sections: Sequence[Section]
    datasets: Sequence[Dataset] = ()
    simulated: bool = False
    warnings: Sequence[str] = ()
    headline: ReportFigure | None = None
    """The figure that stands with the findings on the first screen."""
    key_table: str = ""
    """The name of the table that goes with the findings in the terminal. By default, the first."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """The study's main questions, each with a short answer. They come before everything else."""
    scripts: Sequence[Path] = ()
    """Programs that work on the datasets, for a researcher to read and edit."""

    @property
    def ordered(self) -> list[Section]:
        return sorted(self.sections, key=lambda section: section.in_appendix)

    @property
    def summary(self) -> list[ReportTable]:
        """The key table, or nothing if there are no tables."""
        return [table for table in self.tables if table.name == self.key_table] or self.tables[:1]

    @property
    def tables(self) -> list[ReportTable]:
        return [b for section in self.ordered for b in section.blocks if isinstance(b, ReportTable)]

    @property
    def figures(self) -> list[ReportFigure]:
        blocks = [self.headline, *(b for section in self.ordered for b in section.blocks)]
        return [block for block in blocks if isinstance(block, ReportFigure)]


def p_text(p_value: float) -> str:
    """Such as "p = 0.042"."""
    return "p < 0.001" if p_value < 0.001 else f"p = {shown(p_value, 'p')}"


def shown(value: Any, style: str = "") -> str:
    """A value as a reader should see it, with a real minus sign and never a negative zero."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if style == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    text = format(value, style or ("," if isinstance(value, int) else ",.2f"))
    return (text.lstrip("+-") if not text.strip("+-0.%") else text).replace("-", "−")
