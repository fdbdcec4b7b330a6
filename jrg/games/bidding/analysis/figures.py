"""The figures of the bidding report."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from analysis.report import ReportFigure, plots
from analysis.statistics.jackknife import means_by

if TYPE_CHECKING:
    import matplotlib.figure

_MOST_DOTS = 2000
_MOST_POINTS = 8
_POOLED = "In long games, neighbouring turns are pooled."


def bids_by_turn(counted: pd.DataFrame) -> list[ReportFigure]:
    note = (
        "Mean bids, with 95% intervals: in chess all of them, and elsewhere those that are "
        "compared with the Richman bid. Later turns hold only the games that lasted so long. "
        + _POOLED
    )
    rows = counted[counted["bid_gap"].notna() | (counted["board"] == "chess")]
    rows = rows.dropna(subset="bid_share")
    return _figure("bids_by_turn", "Bids over a game", _draw_turns, _pooled(rows), note)


def bids_against_benchmark(counted: pd.DataFrame) -> list[ReportFigure]:
    note = (
        "A dot is a bid in a position where no single move could win, and the Richman bid was "
        f"within both piles. At most {_MOST_DOTS:,} are drawn for a treatment, chosen at random."
    )
    rows = counted.dropna(subset="bid_gap")
    return _figure("bids_against_benchmark", "Bids and the Richman bid", _draw_bids, rows, note)


def move_costs(counted: pd.DataFrame) -> list[ReportFigure]:
    note = f"The mean chance given up against the best move, with 95% intervals. {_POOLED}"
    rows = counted.dropna(subset="move_cost")
    return _figure("move_costs", "The cost of moves over a game", _draw_costs, _pooled(rows), note)


def _pooled(rows: pd.DataFrame) -> pd.DataFrame:
    """Gives each row the middle turn of its stretch of the game."""
    width = -(-rows.groupby("treatment")["turn"].transform("max") // _MOST_POINTS)
    return rows.assign(turn=((rows["turn"] - 1) // width * width + (width + 1) / 2).astype(float))


def _figure(
    name: str, title: str, draw: Callable[..., None], rows: pd.DataFrame, note: str
) -> list[ReportFigure]:
    if rows.empty:
        return []
    height = plots.height_for(rows["treatment"].nunique())
    return [ReportFigure(name, title, partial(draw, rows), note, height)]


def _draw_turns(bids: pd.DataFrame, figure: "matplotlib.figure.Figure") -> None:
    bids = bids.assign(bid=100 * bids["bid_share"], richman=100 * bids["benchmark_share"])
    for axes, rows in plots.by_treatment(figure, bids, "Turn", "Bid (% of all chips)"):
        plots.band(axes, _percentages(rows, "bid"), "turn", "bid", label="Subjects")
        benchmark = rows.groupby("turn")["richman"].mean().dropna()
        if len(benchmark):
            axes.plot(benchmark, label="Richman bid in the same positions", **plots.BENCHMARK)
        axes.locator_params("x", integer=True)
    _from_zero(figure, 55)


def _draw_bids(bids: pd.DataFrame, figure: "matplotlib.figure.Figure") -> None:
    labels = ("Richman bid (% of all chips)", "Bid (% of all chips)")
    for axes, rows in plots.by_treatment(figure, bids, *labels):
        dots = rows.sample(min(len(rows), _MOST_DOTS), random_state=0)
        x, y = 100 * dots["benchmark_share"], 100 * dots["bid_share"]
        axes.scatter(x, y, s=12, color=plots.COLOURS[0], alpha=0.35, linewidths=0, label="A bid")
        axes.axline((0, 0), slope=1, label="The Richman bid", **plots.BENCHMARK)


def _draw_costs(moves: pd.DataFrame, figure: "matplotlib.figure.Figure") -> None:
    moves = moves.assign(cost=100 * moves["move_cost"])
    for axes, rows in plots.by_treatment(figure, moves, "Turn", "Cost (percentage points)"):
        plots.band(axes, _percentages(rows, "cost"), "turn", "cost")
        axes.locator_params("x", integer=True)
    _from_zero(figure, 1)


def _percentages(rows: pd.DataFrame, value: str) -> pd.DataFrame:
    """Means by turn, with intervals cut to what is possible."""
    means, ends = means_by(rows, value, ["turn"]), [f"{value}_low", f"{value}_high"]
    return means.assign(**means[ends].clip(0, 100))


def _from_zero(figure: "matplotlib.figure.Figure", least_top: float) -> None:
    axes = figure.axes[0]
    axes.set_ylim(0, max(least_top, axes.get_ylim()[1]))
