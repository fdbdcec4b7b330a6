"""The race report's figures. Each draws one table on a matplotlib figure."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.race.describe import FARTHEST, SITUATIONS
from analysis.report.plots import BENCHMARK, COLOURS, band, by_treatment, label, legend

_CAUTIOUS, _BOLD, _GREEN, _PINK = COLOURS[:4]
_ERRORS = (("too_cautious", "Too cautious", _CAUTIOUS), ("too_bold", "Too bold", _BOLD))
_FEWEST = 10
"""A rate from fewer choices than this is not drawn."""


def verdicts(table: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    rows = np.arange(len(table))
    _bars(axes, table, "shortfall", rows - 0.14, "Shortfall (bias and noise together)", "#8a929c")
    _bars(axes, table, "bias", rows + 0.14, "Bias (noise allowed for)", _CAUTIOUS)
    axes.axvline(0, **BENCHMARK, label="Equilibrium")
    axes.set_yticks(rows, map(label, table["treatment"]))
    reach = max(1.0, *np.abs(axes.get_xlim()))
    axes.set(xlim=(-reach, reach), ylim=(len(table) - 0.5, -0.5))
    axes.set_xlabel("← bold          Points short of the equilibrium          cautious →")
    legend(figure)


def hold_rates(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Turn total minus the threshold", "Hold rate"):
        band(axes, _enough(rows, "n"), "distance", "hold", label="Subjects")
        line = {"where": "mid", "label": "Equilibrium", **BENCHMARK}
        axes.step("distance", "equilibrium", data=rows, **line)
        axes.set_xlim(-FARTHEST - 1, max(5, _enough(table, "n")["distance"].max()) + 1)
        _shares(axes)


def survival(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Turn total", "Still rolling, had no 1 come"):
        last = _enough(rows, "at_risk")["turn_total"].max()
        seen = rows[rows["turn_total"] <= last]
        axes.step("turn_total", "observed", data=seen, where="post", c=_CAUTIOUS, label="Subjects")
        near = rows[rows["turn_total"] <= max(last + 10, 40)]
        line = {"where": "post", "label": "Equilibrium", **BENCHMARK}
        axes.step("turn_total", "equilibrium", data=near, **line)
        _shares(axes)


def dice(table: pd.DataFrame, figure: Figure) -> None:
    reach = max(1.0, 1.6 * _enough(table, "n")["extra"].abs().max())
    for axes, rows in by_treatment(figure, table, "Best number of dice", "Dice chosen minus best"):
        band(axes, _enough(rows, "n"), "best", "extra", label="Subjects")
        axes.axhline(0, **BENCHMARK, label="Equilibrium")
        axes.set_ylim(-reach, reach)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def fit(table: pd.DataFrame, figure: Figure) -> None:
    commit = (table["method"] == "commit").all()
    x = "Dice minus the best number" if commit else "Turn total minus the threshold"
    for axes, rows in by_treatment(figure, table, x, "Share of turns" if commit else "Hold rate"):
        near = rows[rows["distance"].abs() <= (FARTHEST / 2 if commit else FARTHEST)]
        near = near if commit else _enough(near, "choices")
        axes.plot("distance", "threshold", data=near, color=_GREEN, label="Noisy threshold")
        axes.plot("distance", "logit", data=near, color=_PINK, linestyle="--", label="Logit")
        axes.plot("distance", "observed", "o", data=near, color="#222222", ms=3, label="Observed")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(_percent)


def situations(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Share of turns", ""):
        at = rows["situation"].map(SITUATIONS.index).to_numpy()
        for offset, (column, name, colour) in zip((-0.13, 0.13), _ERRORS, strict=True):
            _bars(axes, rows, column, at + offset, name, colour)
        axes.axhline(2.5, color="#bbbbbb", linewidth=0.8)
        axes.set_yticks(range(len(SITUATIONS)), [name.capitalize() for name in SITUATIONS])
        axes.set(xlim=(0, _top(table)), ylim=(len(SITUATIONS) - 0.5, -0.5))
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.xaxis.set_major_formatter(_percent)


def learning(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Game", "Share of turns"):
        for column, name, colour in _ERRORS:
            band(axes, rows, "game_number", column, color=colour, label=name)
        axes.set_ylim(0, _top(table))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(_percent)


def subjects(table: pd.DataFrame, figure: Figure) -> None:
    bins = np.histogram_bin_edges([*table["shortfall"], -1, 1], 24)
    for axes, rows in by_treatment(figure, table, "Shortfall in points", "Subjects"):
        axes.hist(rows["shortfall"], list(bins), color=_CAUTIOUS, edgecolor="white", linewidth=0.5)
        axes.axvline(0, **BENCHMARK, label="Equilibrium")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _bars(
    axes: Axes, table: pd.DataFrame, column: str, at: np.ndarray, name: str, colour: str
) -> None:
    axes.hlines(at, table[f"{column}_low"], table[f"{column}_high"], color=colour, linewidth=2)
    axes.plot(table[column], at, "o", color=colour, markersize=5, label=name, clip_on=False)


def _enough(rows: pd.DataFrame, size: str) -> pd.DataFrame:
    """A log so small that nothing would be left is drawn whole."""
    return rows[rows[size] >= (_FEWEST if rows[size].max() >= 3 * _FEWEST else 1)]


def _shares(axes: Axes) -> None:
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(_percent)


def _top(table: pd.DataFrame) -> float:
    highest = table.filter(regex="^too_").max(axis=None)
    return float(np.clip(1.05 * highest, 0.05, 1))


def _percent(share: float, _: object) -> str:
    return f"{100 * share:.4g}%"
