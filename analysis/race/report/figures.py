"""The race report's figures. Each draws one table on a matplotlib figure."""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Final

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.race.describe import FARTHEST, SITUATIONS
from analysis.race.play import DICE
from analysis.report import ReportFigure
from analysis.report.plots import (
    BENCHMARK,
    COLOURS,
    band,
    by_treatment,
    height_for,
    label,
    legend,
    panels,
)
from solver.race.methods import TURN_RULES

SHARE: Final = "share of "
"""In the headline's table, this precedes a rule's name."""
NO_RULE: Final = "none of ours"

_CAUTIOUS, _BOLD, _GREEN, _PINK, _AMBER, _SKY = COLOURS
_INK = "#222222"
_ERRORS = (("too_cautious", "Too cautious", _CAUTIOUS), ("too_bold", "Too bold", _BOLD))
_RULES = {
    "equilibrium": _GREEN,
    "partial tracking": _SKY,
    "fixed aim": _AMBER,
    "fixed count": _PINK,
    "keep pace": "#5D3A9B",
    "random": "#999999",
    NO_RULE: "#dddddd",
}
_OWN_RULES = (_BOLD, "#8C613C", "#F0E442")
_FITTED = "Fitted, with no memory"
_ENDS = ("0", "half", "goal")
_FEWEST = 10
"""A rate from fewer choices than this is not drawn."""


def plotted(
    name: str, title: str, table: pd.DataFrame, draw: Callable[..., None], note: str = ""
) -> ReportFigure | None:
    """A figure with a panel for each treatment, if the table has any."""
    if table.empty:
        return None
    height = height_for(table["treatment"].nunique())
    return ReportFigure(name, title, partial(draw, table), note, height, table)


def headline_height(treatments: int) -> float:
    return 1.5 + 0.4 * treatments


def headline(table: pd.DataFrame, figure: Figure) -> None:
    labels, rows = [label(text, 28) for text in table["treatment"]], np.arange(len(table))
    titles = ("Dice a turn", "Bias, in points", "Best-fitting rules")
    dice, bias, rules = panels(figure, titles, row_labels=labels)
    best = table[f"equilibrium_{DICE}"]
    dice.hlines(rows, table[DICE], best, color="#cccccc", linewidth=1)
    _bars(dice, table, DICE, rows, "Subjects", _CAUTIOUS)
    dice.plot(best, rows, "D", color=_INK, mfc="none", ms=6, label="Equilibrium")
    dice.set_xlim(0, 1.1 * dice.get_xlim()[1])
    _bars(bias, table, "bias", rows, "Subjects", _CAUTIOUS)
    bias.axvline(0, **BENCHMARK)
    reach = 1.1 * max(1.0, *np.abs(bias.get_xlim()))
    bias.set(xlim=(-reach, reach), xlabel="← bold          cautious →")
    shares = table.filter(like=SHARE).rename(columns=lambda name: name.removeprefix(SHARE))
    left = np.zeros(len(table))
    for rule, colour in _colours(list(shares)).items():
        share = shares[rule].astype(float).fillna(0).to_numpy()
        if share.max() >= 0.005:
            rules.barh(rows, share, 0.55, left, color=colour, label=_rule_label(rule))
        left = left + share
    rules.set(xlim=(0, 1), xticks=(0, 0.5, 1), xlabel="Share of subjects")
    rules.xaxis.set_major_formatter(_percent)
    legend(figure)


def aim_map(table: pd.DataFrame, figure: Figure) -> None:
    """A pair of panels for each treatment, and two pairs across."""
    groups, edges = dict(list(table.groupby("treatment"))), np.linspace(0, 1, 11)
    down, across = -(-len(groups) // 2), 2 * min(len(groups), 2)
    figure.set_layout_engine(None)
    figure.set_figheight(height := 0.5 + 2.3 * down)
    margins = {
        "left": 0.08,
        "right": 0.89,
        "top": 1 - 0.7 / height,
        "bottom": 0.55 / height,
        "hspace": 0.5,
    }
    grid = figure.subplots(
        down, across, sharex=True, sharey=True, squeeze=False, gridspec_kw=margins
    )
    most = 5 * np.ceil(table["benchmark"].quantile(0.9) / 5)
    panel = iter(grid.flat)
    for treatment, rows in groups.items():
        rows = _enough(rows, "turns")
        for column, who in (("aim", "Subjects"), ("benchmark", "Equilibrium")):
            cells, axes = np.full((10, 10), np.nan), next(panel)
            cells[tuple((10 * rows[["rival", "score"]].to_numpy().T).round().astype(int))] = rows[
                column
            ]
            mesh = axes.pcolormesh(edges, edges, cells, vmin=0, vmax=most)
            axes.set_title(f"{label(treatment, 60)[:24]}\n{who}", fontsize=10.5, y=1)
            axes.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1), xticklabels=_ENDS, yticklabels=_ENDS)
            axes.grid(False)
    for axes in panel:
        axes.remove()
    figure.supxlabel("Own score")
    figure.supylabel("Best rival's score", x=0.005)
    scale = figure.add_axes((0.91, margins["bottom"], 0.015, margins["top"] - margins["bottom"]))
    figure.colorbar(mesh, scale, label="Points aimed for", extend="max")


def positions(table: pd.DataFrame, figure: Figure) -> None:
    ends = 0, table[["benchmark", "aim"]].max(axis=None) + 3
    for axes, rows in by_treatment(figure, table, "Benchmark, in points", "Mean aim"):
        axes.vlines(rows["benchmark"], rows["aim_low"], rows["aim_high"], color=_SKY)
        axes.plot(rows["benchmark"], rows["aim"], "o", color=_CAUTIOUS, ms=4, label="Subjects")
        axes.plot(ends, ends, **BENCHMARK, label="Equilibrium")
        axes.set(xlim=ends, ylim=ends)


def hold_rates(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Turn total minus the threshold", "Hold rate"):
        band(axes, _enough(rows, "n"), "distance", "hold", label="Subjects")
        line = {"where": "mid", "label": "Equilibrium", **BENCHMARK}
        axes.step("distance", "equilibrium", data=rows, **line)
        axes.set_xlim(-FARTHEST - 1, max(5, _enough(table, "n")["distance"].max()) + 1)
        _shares(axes)


def survival(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Turn total", "Still rolling, but for busts"):
        last = _enough(rows, "at_risk")["turn_total"].max()
        seen = rows[rows["turn_total"] <= last]
        axes.step("turn_total", "observed", data=seen, where="post", c=_CAUTIOUS, label="Subjects")
        near = rows[rows["turn_total"] <= max(last + 10, 40)]
        line = {"where": "post", "label": "Equilibrium", **BENCHMARK}
        axes.step("turn_total", "equilibrium", data=near, **line)
        _shares(axes)


def options(table: pd.DataFrame, figure: Figure) -> None:
    drawn = _enough(table, "n")
    for axes, rows in by_treatment(figure, drawn, "", "", same_scale=False):
        unit = " or ".join(rows["option"].unique())
        band(axes, rows, "best", "named", label="Subjects")
        ends = 0, rows["best"].max() + 1
        axes.plot(ends, ends, **BENCHMARK, label="Equilibrium")
        axes.set(xlabel=f"Best {unit}", ylabel=f"Named {unit}", xlim=ends)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(_whole_ticks())


def fit(table: pd.DataFrame, figure: Figure) -> None:
    groups = dict(list(table.groupby(["treatment", "method"])))
    grid = panels(figure, [treatment for treatment, _ in groups], same_scale=False)
    for axes, ((_, method), rows) in zip(grid, groups.items(), strict=True):
        turns = TURN_RULES[method]
        near = rows[rows["distance"].abs() <= FARTHEST / (2 if turns.in_dice else 1)]
        near = near if len(near) else rows
        x, y = f"{str(turns.column).capitalize()} minus the best", "Share of turns"
        if not turns.lottery:
            near, x, y = _enough(near, "choices"), "Turn total minus the threshold", "Hold rate"
        axes.plot("distance", "fitted", data=near, color=_GREEN, label="Fitted")
        axes.plot("distance", "observed", "o", data=near, color=_INK, ms=3, label="Observed")
        axes.update_datalim([(-1, 0), (1, 0)])
        axes.set(xlabel=x, ylabel=y)
        axes.xaxis.set_major_locator(_whole_ticks())
        axes.yaxis.set_major_formatter(_percent)
    legend(figure)


def situations(table: pd.DataFrame, figure: Figure) -> None:
    names = [name.capitalize() for name in SITUATIONS]
    for axes, rows in by_treatment(figure, table, "Share of turns", "", row_labels=names):
        at = rows["situation"].map(SITUATIONS.index).to_numpy()
        for offset, (column, name, colour) in zip((-0.16, 0.16), _ERRORS, strict=True):
            _bars(axes, rows, column, at + offset, name, colour)
            axes.plot(rows[f"{column}_fitted"], at + offset, "|", c=_INK, ms=10, label=_FITTED)
        axes.axhline(2.5, color="#bbbbbb", linewidth=0.8)
        axes.set_xlim(0, _top(table))
        axes.xaxis.set_major_formatter(_percent)


def learning(table: pd.DataFrame, figure: Figure) -> None:
    for axes, rows in by_treatment(figure, table, "Game", "Share of turns"):
        for column, name, colour in _ERRORS:
            band(axes, rows, "game_number", column, color=colour, label=name)
            axes.plot(rows["game_number"], rows[f"{column}_fitted"], ":", c=_INK, label=_FITTED)
        axes.set_ylim(0, _top(table))
        axes.xaxis.set_major_locator(_whole_ticks())
        axes.yaxis.set_major_formatter(_percent)


def subjects(table: pd.DataFrame, figure: Figure) -> None:
    edges = np.histogram_bin_edges([*table["bias"], -1, 1], 24)
    colours = _colours(sorted(table["rule"].unique()))
    for axes, rows in by_treatment(figure, table, "Bias, in points", "Subjects"):
        below = np.zeros(len(edges) - 1)
        for rule, colour in colours.items():
            above = below + np.histogram(rows.loc[rows["rule"] == rule, "bias"], edges)[0]
            axes.stairs(above, edges, baseline=below, fill=True, fc=colour, label=_rule_label(rule))
            below = above
        axes.axvline(0, **BENCHMARK)
        axes.yaxis.set_major_locator(_whole_ticks())


def _colours(rules: list[str]) -> dict[str, str]:
    """Our rules have the same colours in every figure, and a researcher's own follow them."""
    own = sorted(set(rules) - set(_RULES))
    ours = {rule: colour for rule, colour in _RULES.items() if rule in rules}
    return ours | dict(zip(own, cycle(_OWN_RULES)))


def _rule_label(rule: str) -> str:
    return "Shifted equilibrium" if rule == "equilibrium" else label(rule[:1].upper() + rule[1:])


def _whole_ticks() -> MaxNLocator:
    return MaxNLocator(6, integer=True, steps=[1, 2, 5, 10])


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
    highest = table.filter(regex="^too_").max().max()
    return float(np.clip(1.05 * highest, 0.05, 1))


def _percent(share: float, _: object) -> str:
    return f"{100 * share:.4g}%"
