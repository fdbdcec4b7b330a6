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
_LETTER, _LINE = 0.075, 0.22
"""The most room that a letter of a label takes on average, and that of a line, in inches."""
_LEAST_PANEL: Final = 0.6

STYLE: Final[dict[Any, Any]] = {
    "axes.edgecolor": "#888888",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 12.5,
    "figure.labelsize": 11,
    # Like the Times of most journals, and five times as quick to embed in a PDF as the default.
    # Bold would be one more font to embed in each.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 10.5,
    "grid.color": "#ececec",
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.1,
    "pdf.fonttype": 42,
    "svg.hashsalt": "jrg",
    # A label with dollar signs stays text.
    "text.parse_math": False,
}


def height_for(panel_count: int) -> float:
    return 0.7 + 2.5 * ceil(panel_count / _ACROSS)


def panels(
    figure: "Figure",
    titles: Sequence[str],
    x: str = "",
    y: str = "",
    *,
    row_labels: Sequence[str] = (),
    same_scale: bool = True,
) -> list["Axes"]:
    """One panel for each title, up to three across.

    With `row_labels`, the vertical axis lists those from the top, at 0, 1 and so on.
    """
    down = ceil(len(titles) / _ACROSS)
    across, headings = ceil(len(titles) / down), [label(title, 26) for title in titles]
    # The margins are worked out here, since matplotlib's own layout takes longer than drawing.
    figure.set_layout_engine(None)
    width, height = figure.get_size_inches()
    letters = max((len(line) for text in row_labels for line in text.splitlines()), default=7)
    left, right, bottom = 0.25 + _LETTER * letters, 0.25, 0.95
    top = 0.28 + _LINE * max(len(heading.splitlines()) for heading in headings)
    beside, between = 0.45 if same_scale else 0.8, top + 0.3
    # Long headings and many rows take their room from the page, and not from the panels.
    lines = max((len(text.splitlines()) for text in row_labels), default=1) * len(row_labels)
    least = top + bottom + between * (down - 1) + down * max(_LEAST_PANEL, _LINE * lines)
    height = max(height, least)
    figure.set_figheight(height)
    margins = {
        "left": left / width,
        "right": 1 - right / width,
        "bottom": bottom / height,
        "top": 1 - top / height,
        "wspace": beside * across / (width - left - right - beside * (across - 1)),
        "hspace": between * down / (height - top - bottom - between * (down - 1)),
    }
    grid = figure.subplots(down, across, sharey=same_scale, squeeze=False, gridspec_kw=margins)
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    for axes, heading in zip(grid.flat, headings, strict=False):
        axes.set_title(heading, y=1)
        axes.set_xlabel(x)
        axes.locator_params(nbins=5)
    for axes in grid[:, 0]:
        axes.set_ylabel(y)
    if row_labels:
        grid[0, 0].set_yticks(range(len(row_labels)), row_labels)
        grid[0, 0].set_ylim(len(row_labels) - 0.5, -0.5)
    return list(grid.flat[: len(titles)])


def by_treatment(
    figure: "Figure", table: pd.DataFrame, x: str, y: str, **layout: Any
) -> Iterator[tuple["Axes", pd.DataFrame]]:
    """Each treatment's panel and rows. One legend follows, for whatever was drawn with a label."""
    groups = dict(list(table.groupby("treatment")))
    yield from zip(panels(figure, list(groups), x, y, **layout), groups.values(), strict=True)
    legend(figure)


def legend(figure: "Figure") -> None:
    """Goes below the panels, which have room for two lines of it."""
    entries = {
        text: handle
        for axes in figure.axes
        for handle, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        width = sum(0.4 + _LETTER * len(text) for text in entries)
        across = ceil(len(entries) / ceil(width / WIDTH))
        figure.legend(entries.values(), entries, loc="lower center", ncols=across, borderaxespad=0)


def band(axes: "Axes", table: pd.DataFrame, x: str, y: str, **line: Any) -> None:
    """A line of the means that `means_by` gives, with their intervals shaded."""
    line = {"color": COLOURS[0], "marker": "o", "markersize": 3, **line}
    axes.plot(table[x], table[y], **line)
    low, high = table[f"{y}_low"], table[f"{y}_high"]
    axes.fill_between(table[x], low, high, color=line["color"], alpha=0.16, linewidth=0)


def label(text: str, width: int = 30) -> str:
    """A researcher's label, cut and wrapped to fit a panel."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return fill(printable[:59] + "…" if len(printable) > 60 else printable, width)
