"""The look that all figures share."""

from collections.abc import Iterator, Sequence
from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING, Any, Final

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS: Final = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
BENCHMARK: Final[dict[str, Any]] = {"color": "#333333", "linestyle": "--", "linewidth": 1.2}
WIDTH: Final = 8.0
_ACROSS = 3

STYLE: Final[dict[Any, Any]] = {
    "axes.edgecolor": "#888888",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "figure.labelsize": 9.5,
    "font.size": 9,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "jrg",
    # A label with dollar signs stays text.
    "text.parse_math": False,
}


def height_for(panel_count: int) -> float:
    return 0.9 + 2.3 * ceil(panel_count / _ACROSS)


def panels(figure: "Figure", titles: Sequence[str], x: str = "", y: str = "") -> list["Axes"]:
    """One panel for each title, up to three across, on a common vertical scale."""
    down = ceil(len(titles) / _ACROSS)
    grid = figure.subplots(down, ceil(len(titles) / down), sharey=True, squeeze=False)
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    for axes, title in zip(grid.flat, titles, strict=False):
        axes.set_title(label(title))
        axes.set_xlabel(x)
    for axes in grid[:, 0]:
        axes.set_ylabel(y)
    return list(grid.flat[: len(titles)])


def by_treatment(
    figure: "Figure", table: pd.DataFrame, x: str, y: str
) -> Iterator[tuple["Axes", pd.DataFrame]]:
    """Each treatment's panel and rows. One legend follows, for whatever was drawn with a label."""
    groups = dict(list(table.groupby("treatment")))
    yield from zip(panels(figure, list(groups), x, y), groups.values(), strict=True)
    legend(figure)


def legend(figure: "Figure") -> None:
    entries = {
        text: handle
        for axes in figure.axes
        for handle, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=4)


def band(axes: "Axes", table: pd.DataFrame, x: str, y: str, **line: Any) -> None:
    """A line of the means that `means_by` gives, with their intervals shaded."""
    line = {"color": COLOURS[0], "marker": "o", "markersize": 3, **line}
    axes.plot(table[x], table[y], **line)
    low, high = table[f"{y}_low"], table[f"{y}_high"]
    axes.fill_between(table[x], low, high, color=line["color"], alpha=0.16, linewidth=0)


def label(text: str) -> str:
    """A researcher's label, cut and wrapped to fit a panel."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return fill(printable[:59] + "…" if len(printable) > 60 else printable, 30)
