"""The figures of the coin game's report."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.report import ReportFigure, plots
from analysis.statistics.jackknife import means_by
from jrg.games.coins.analysis.measures import breakdown, practice_unit
from solver.coins.expected import FACES

if TYPE_CHECKING:
    import matplotlib.figure


def mistakes(choices: pd.DataFrame) -> ReportFigure:
    def draw(figure: "matplotlib.figure.Figure") -> None:
        sizes = range(2, choices["coins_free"].max() + 1)
        for axes, rows in plots.by_treatment(figure, choices, "Roll", "Coins free"):
            best = rows["best"].astype(float).groupby([rows["coins_free"], rows["roll"]]).mean()
            wrong = 1 - best.unstack().reindex(index=sizes, columns=FACES).to_numpy()
            axes.pcolormesh(FACES, sizes, wrong, cmap="Oranges", vmin=0, vmax=1.4)
            for (down, across), share in np.ndenumerate(wrong):
                text = "–" if np.isnan(share) else f"{share:.0%}"
                axes.text(FACES[across], sizes[down], text, ha="center", va="center")
            axes.set(xticks=FACES, yticks=sizes)
            axes.grid(False)

    note = "The share of placements that were not a best one. A row starts at the top."
    data = breakdown(choices, ["coins_free", "roll"])
    return ReportFigure(
        "mistakes", "Mistakes, by roll and stage", draw, note, _height(choices), data
    )


def learning(choices: pd.DataFrame) -> ReportFigure:
    def draw(figure: "matplotlib.figure.Figure") -> None:
        for axes, rows in plots.by_treatment(figure, choices, "", "Best placements"):
            unit = practice_unit(rows)
            means = means_by(rows, "best", [unit])
            plots.band(axes, means, unit, "best", label="Subjects, with 95% interval")
            axes.axhline(rows["best_at_random"].mean(), **plots.BENCHMARK, label="At random")
            axes.set(ylim=(0, 1), xlabel="Row" if unit == "row" else "Game")
            axes.locator_params("x", integer=True, min_n_ticks=1)
            axes.yaxis.set_major_formatter("{x:.0%}")

    return ReportFigure("learning", "Best placements, with experience", draw, "", _height(choices))


def _height(choices: pd.DataFrame) -> float:
    return plots.height_for(choices["treatment"].nunique())
