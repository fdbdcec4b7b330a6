"""The report of a game that has no analysis of its own."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Final

import pandas as pd

from analysis.basic.contrasts import contrast_tables, stated
from analysis.findings import Findings, as_table
from analysis.logs.moves import is_simulated
from analysis.logs.rows import count
from analysis.report import Dataset, Report, ReportFigure, ReportTable, Section, plots
from analysis.statistics.regression import regression_tables
from design.codebook import Codebook

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS: Final = 12
_METHOD = (
    "This report is made from the log's columns alone. It does not check the moves against the "
    "game's rules, and compares them with no benchmark.",
    "A column holds what the game logged for a move, and empty cells are left out. Its mean over "
    "all moves gives long games more weight. Its mean at the last move counts each person once in "
    "each game, finished or not.",
    "Intervals are 95%. They come from leaving out one cluster at a time, with Student's t, so "
    "they allow for dependence among people who met. One cluster gives none. Many measures are "
    "compared, and the p-values do not allow for their number.",
)


def basic_report(
    scored: Codebook, compared: Mapping[str, str], headings: Mapping[str, str], found: Findings
) -> Report:
    """`headings` names every measure, and `compared` those that have contrasts."""
    sections = list(_results(compared, headings, found)) if found.treatments else []
    if found.regressions:
        sections.append(Section("Your regressions", list(regression_tables(found.regressions))))
    return Report(
        scored.title,
        list(_sentences(compared, found))
        or ["No move is counted. The table of moves left out says why."],
        [*sections, found.sample.section(), Section("Method", _METHOD)],
        [Dataset(scored.file.removesuffix(".csv"), found.sample.log, scored)],
        is_simulated(found.sample.log),
    )


def _sentences(compared: Mapping[str, str], found: Findings) -> Iterator[str]:
    for each in found.treatments:
        yield (
            f"{each['treatment']}: {count(each['subjects'], 'subject')} made "
            f"{count(each['moves'], 'move')} in {count(each['games'], 'game')}, or "
            f"{stated(each['moves_per_game'], '.1f')} for each person in a game."
        )
    if found.contrasts and (found.contrasts[0]["primary"] or len(found.contrasts) == 1):
        contrast = found.contrasts[0]
        known = [name for name in compared if pd.notna(contrast[name].estimate)][:_MOST_PANELS]
        gaps = "; ".join(f"{compared[name]}: {stated(contrast[name], '+,.2f')}" for name in known)
        first, second = contrast["treatments"]
        if known:
            yield f"{first} less {second}{', within people' * contrast['paired']}. {gaps}."


def _results(
    compared: Mapping[str, str], headings: Mapping[str, str], found: Findings
) -> Iterator[Section]:
    means = as_table(
        [
            {"measure": heading, "treatment": each["treatment"], "mean": each[name]}
            for name, heading in headings.items()
            for each in found.treatments
        ]
    ).dropna(subset="mean")
    counts = as_table(found.treatments)[["treatment", "subjects", "clusters", "games", "moves"]]
    drawn = means[means["measure"].isin(list(compared.values())[:_MOST_PANELS])]
    blocks: list[ReportTable | ReportFigure] = [
        ReportTable("means", "Means by treatment", means),
        ReportTable("treatments", "What was counted", counts),
    ]
    if len(drawn):
        blocks.insert(
            0, ReportFigure("means", "Means by treatment", partial(_draw, drawn), "", 2.4, drawn)
        )
    yield Section("What people did", blocks)
    measures = {name: (heading, 1.0) for name, heading in compared.items()}
    if tables := list(contrast_tables(found.contrasts, measures)):
        yield Section("Differences between treatments", tables)
    if len(moves := found.details["moves"]):
        table = ReportTable("moves", "Moves by treatment", moves, formats={"share": ".1%"})
        yield Section("Moves", [table])


def _draw(means: pd.DataFrame, figure: "Figure") -> None:
    place = {label: at for at, label in enumerate(means["treatment"].unique())}
    measures = dict(list(means.groupby("measure", sort=False)))
    labels = [plots.label(label) for label in place]
    panels = plots.panels(figure, list(measures), row_labels=labels)
    for axes, rows in zip(panels, measures.values(), strict=True):
        down = rows["treatment"].map(place)
        axes.hlines(down, rows["mean_low"], rows["mean_high"], color=plots.COLOURS[0])
        axes.plot(rows["mean"], down, "o", color=plots.COLOURS[0])
