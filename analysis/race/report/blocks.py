"""What the report's sections share."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

import pandas as pd

from analysis.race.contrasts import Entry
from analysis.report import ReportFigure, ReportTable
from analysis.report.plots import height_for

Block = str | ReportTable | ReportFigure | None

MOST_CONTRASTS: Final = 6
"""Beyond this many, only the primary contrast is spelled out."""


def plotted(
    name: str, title: str, table: pd.DataFrame, draw: Callable[..., None], note: str = ""
) -> ReportFigure | None:
    """A figure with a panel for each treatment, if the table has any."""
    if table.empty:
        return None
    height = height_for(table["treatment"].nunique())
    return ReportFigure(name, title, partial(draw, table), note, height, table)


def spelled_out(contrasts: Sequence[Entry]) -> list[Entry]:
    """The contrasts that get sentences and details, the primary one first."""
    few = len(contrasts) <= MOST_CONTRASTS
    return sorted((c for c in contrasts if few or c["primary"]), key=lambda c: not c["primary"])


def name_of(contrast: Entry) -> str:
    return " minus ".join(contrast["treatments"])
