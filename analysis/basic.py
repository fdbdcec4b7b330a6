"""The analysis of any game from its codebook alone: who played, their moves, and each number."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Final

import pandas as pd

from analysis.findings import Findings, one_cluster_warnings
from analysis.games import GameAnalysis, Options
from analysis.logs import moves as logs
from analysis.logs import order
from analysis.logs.moves import is_simulated
from analysis.logs.rows import count
from analysis.logs.sample import Sample
from analysis.logs.typed import typed
from analysis.report import Dataset, Report, ReportFigure, ReportTable, Section, plots
from analysis.report.estimates import contrast_tables, regression_tables, stated
from analysis.statistics.contrasts import contrasts_of_means, pairs_of
from analysis.statistics.estimate import as_table
from analysis.statistics.jackknife import mean
from analysis.statistics.regression import regress
from design import codebook as shared
from design.codebook import Codebook, Column
from solver.errors import InputError
from solver.rules import FORFEIT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MOVES: Final = 20
"""The commonest moves are listed, and the rest are pooled."""

_SHARED = (*shared.LEADING, shared.SEAT, *shared.TRAILING)
_DERIVED = (
    Column("counted", "flag", "1 for a move that the estimates use."),
    Column("excluded", "choice", "Why it is left out, if it is.", choices=tuple(logs.REASONS)),
    Column("last", "flag", "1 for the mover's last move in the game."),
)


def basic_analysis(name: str, codebook: Codebook) -> GameAnalysis:
    """It does not know the rules, so it takes the log as it stands."""
    lacking = [column for column in _SHARED if not codebook.find(column.name)]
    whole = Codebook(codebook.file, codebook.title, (*codebook.columns, *lacking))
    scored = Codebook(f"{name}_moves.csv", codebook.title, (*whole.columns, *_DERIVED))
    return GameAnalysis(
        name, whole, scored, partial(_prepare, name, whole), partial(_measure, scored)
    )


def _prepare(name: str, codebook: Codebook, frame: pd.DataFrame) -> pd.DataFrame:
    if frame.empty:
        raise InputError("The log has no moves.")
    log = order.in_order(logs.identify(typed(frame, codebook)), [])
    log["treatment"] = order.treatments(log, lambda _: name)
    logs.check_treatments(log)
    log["game_number"] = order.game_numbers(log)
    return log


def _measure(codebook: Codebook, log: pd.DataFrame, options: Options) -> Findings:
    reasons = logs.exclusions(log, clock=log.get("move", "") == FORFEIT)
    derived = {
        "counted": logs.is_counted(reasons, options.keep_interrupted),
        "excluded": reasons,
        "last": ~log.duplicated(["game", "participant"], keep="last"),
    }
    # The game's own column of such a name stays as it is.
    scored = log.assign(**{name: cells for name, cells in derived.items() if name not in log})
    counted = scored[derived["counted"]]
    values, headings = _values(counted, codebook)
    treatments = [_summary(label, rows, headings) for label, rows in values.groupby("treatment")]
    # A setting is the same throughout a treatment, so there is nothing to test.
    varying = [name for name in headings if (values.groupby("treatment")[name].nunique() > 1).any()]
    pairs = pairs_of(counted, options.primary)
    return Findings(
        treatments,
        contrasts_of_means(values, varying, pairs, options.primary),
        Sample(scored, reasons, options.people),
        partial(basic_report, codebook, {name: headings[name] for name in varying}, headings),
        {formula: regress(counted, formula) for formula in options.formulas},
        one_cluster_warnings(treatments),
        {"moves": _move_shares(counted)},
    )


def _values(counted: pd.DataFrame, codebook: Codebook) -> tuple[pd.DataFrame, dict[str, str]]:
    """A column for each measure, and its heading. A measure of a game stands in its last row."""
    numeric = [
        name
        for name in counted
        if (column := codebook.find(name))
        and column.kind in ("whole", "number", "flag")
        and not any(other.name == name for other in _SHARED)
        and column not in _DERIVED
        and counted[name].notna().any()
    ]
    own_game = counted.groupby(["game", "participant"])
    last = own_game.cumcount(ascending=False) == 0
    values = {"moves_per_game": (own_game.cumcount() + 1).where(last)}
    headings = {"moves_per_game": "Moves a game"}
    for name in numeric:
        values[f"mean_{name}"], headings[f"mean_{name}"] = counted[name], f"{name}, over all moves"
        if (own_game[name].nunique() > 1).any():
            values[f"last_{name}"] = counted[name].where(last)
            headings[f"last_{name}"] = f"{name}, at the last move"
    if counted["seconds"].notna().any():
        values["seconds"], headings["seconds"] = counted["seconds"], "Seconds a move"
    keys = counted[["treatment", "cluster", "participant", "game", "part"]]
    return keys.join(pd.DataFrame(values).astype(float)), headings


def _summary(label: object, rows: pd.DataFrame, measures: dict[str, str]) -> dict[str, Any]:
    return {
        "treatment": label,
        "subjects": rows["participant"].nunique(),
        "clusters": rows["cluster"].nunique(),
        "games": rows["game"].nunique(),
        "moves": len(rows),
        **{name: mean(rows[name], rows["cluster"]).estimate() for name in measures},
    }


def _move_shares(counted: pd.DataFrame) -> pd.DataFrame:
    """How often each treatment's subjects made each move."""
    rows = []
    for label, own in counted.groupby("treatment") if "move" in counted else ():
        common = own["move"].value_counts().sort_index().nlargest(MOST_MOVES).index
        moves = own["move"].astype("str").where(own["move"].isin(common), "(any other)")
        distinct = pd.Series(moves.unique())
        for move in distinct.iloc[logs.natural_ranks(distinct).argsort()]:
            share = mean(moves == move, own["cluster"]).estimate().clipped(0, 1)
            rows.append(
                {"treatment": label, "move": move, "times": (moves == move).sum(), "share": share}
            )
    return as_table(rows)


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
