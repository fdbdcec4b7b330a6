"""The parts of a report. All text is plain; each output format escapes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from design.codebook import Codebook

if TYPE_CHECKING:
    import matplotlib.figure

SIMULATED = "Simulated subjects"
_BOUNDS = ("_low", "_high")


@dataclass(frozen=True)
class ReportTable:
    name: str
    """The stem of its files."""
    title: str
    frame: pd.DataFrame
    """Columns x, x_low and x_high are shown together, as an estimate with its interval."""
    note: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    """Format specifications by column, or "p" for a p-value. The default is two decimals."""
    headings: Mapping[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        bounds = {f"{name}{bound}" for name in self.frame for bound in _BOUNDS}
        return [name for name in self.frame if name not in bounds]

    def heading(self, column: str) -> str:
        return self.headings.get(column, column.replace("_", " ").capitalize())

    def is_numeric(self, column: str) -> bool:
        return bool(pd.api.types.is_numeric_dtype(self.frame[column]))

    def rows(self) -> Iterator[list[tuple[str, str]]]:
        """Each cell as its value and its interval, which may be empty."""
        for row in self.frame.to_dict("records"):
            yield [self._cell(row, column) for column in self.columns]

    def _cell(self, row: Mapping[str, Any], column: str) -> tuple[str, str]:
        style = self.formats.get(column, "")
        low, high = (row.get(f"{column}{bound}") for bound in _BOUNDS)
        interval = "" if pd.isna(low) else f"[{shown(low, style)}, {shown(high, style)}]"
        return shown(row[column], style), interval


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


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[str | ReportTable | ReportFigure]
    """A text is a paragraph."""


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

    @property
    def tables(self) -> list[ReportTable]:
        return [
            b for section in self.sections for b in section.blocks if isinstance(b, ReportTable)
        ]

    @property
    def figures(self) -> list[ReportFigure]:
        blocks = [self.headline, *(b for section in self.sections for b in section.blocks)]
        return [block for block in blocks if isinstance(block, ReportFigure)]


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


Table = ReportTable
Figure = ReportFigure
