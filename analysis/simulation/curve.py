"""The power curve, as a table and a figure for a pre-registration."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from analysis.logs.spreadsheet import write_frame
from analysis.report import plots
from analysis.report.document import SIMULATED
from analysis.simulation.planning import Power


def write_curve(result: Power, folder: Path) -> tuple[Path, Path]:
    table, picture = folder / "power.csv", folder / "power.pdf"
    write_frame(table, result.curve.assign(simulated=1))
    tests = result.curve.groupby(["test", "contrast"], sort=False)
    with matplotlib.rc_context(plots.STYLE):
        figure = Figure((plots.WIDTH, plots.height_for(len(tests))), layout="constrained")
        titles = [test for (test, _), _ in tests]
        panels = plots.panels(
            figure, titles, "Subjects in each treatment", "Studies with a verdict"
        )
        for axes, (_, rows) in zip(panels, tests, strict=True):
            if rows["effect"].iloc[0]:
                plots.band(axes, rows, "subjects", "power", label="Power")
                axes.axhline(result.target, label="Target", **plots.BENCHMARK)
            else:
                plots.band(
                    axes, rows, "subjects", "power", label="False alarms", color=plots.COLOURS[1]
                )
            axes.set_ylim(0, 1.02)
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        plots.legend(figure)
        figure.suptitle(SIMULATED, x=0.995, ha="right", fontsize=8)
        figure.savefig(picture, metadata={"CreationDate": None})
    return table, picture
