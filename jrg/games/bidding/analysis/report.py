"""The bidding games' report: the findings in plain words, then the evidence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.findings import Findings
from analysis.logs.moves import is_simulated
from analysis.logs.rows import count
from analysis.report import Dataset, Report, ReportTable, Section
from analysis.report.document import shown
from analysis.report.estimates import contrast_tables, regression_tables
from analysis.statistics.estimate import as_table
from jrg.games.bidding.analysis import figures
from jrg.games.bidding.analysis.benchmark import HEX_SAMPLES
from jrg.games.bidding.analysis.codebook import SCORED
from jrg.games.bidding.analysis.measures import CONTRASTED, COUNTS, MEANS

_FORMATS = dict.fromkeys(MEANS, ".1%") | {"bid_gap": "+.1%"}
_HEADINGS = {
    "bid_share": "Mean bid",
    "bid_gap": "Bid less Richman bid",
    "above_rate": "Above, of those off it",
    "overbid_rate": "Too high",
    "underbid_rate": "Too low",
    "move_cost": "Mean cost of a move",
    "thrown_away_by_bid": "By a bid",
    "thrown_away_by_move": "By a move",
}
_BENCHMARKS = {
    "tic-tac-toe": (
        "Tic-tac-toe is solved exactly, with whole chips and the * chip. With bids, a player's aim "
        "is a win where one can be forced, and otherwise a draw. With random turns, a draw is "
        "worth half a win."
    ),
    "hex": (
        f"Hex is estimated, from {HEX_SAMPLES:,} random fillings of each position. It is called "
        "won or lost, and a bid too high or too low, only beyond a margin of one chip and two "
        "standard errors. Sampling adds a little to the cost of even the best moves."
    ),
    "chess": "Chess has no solution, so its bids are described and nothing is judged.",
}


def bidding_report(counted: pd.DataFrame, found: Findings) -> Report:
    scored = found.sample.log
    sections = _evidence(counted, found) if found.treatments else []
    if found.regressions:
        sections.append(Section("Regressions", list(regression_tables(found.regressions))))
    sentences = [" ".join(_finding(row)) for row in _treatments(found).to_dict("records")]
    return Report(
        "Bidding games",
        sentences or ["The log has no choice that counts."],
        [*sections, found.sample.section()],
        [Dataset("bidding_scored", scored, SCORED)],
        is_simulated(scored),
    )


def _treatments(found: Findings) -> pd.DataFrame:
    table = as_table(found.treatments)
    return table.astype({name: "Int64" for name in COUNTS if name in table})


def _evidence(counted: pd.DataFrame, found: Findings) -> list[Section]:
    treatments = _treatments(found)
    pairs = [
        {"first": c["treatments"][0], "second": c["treatments"][1], **c} for c in found.contrasts
    ]
    measures = {name: (f"{_HEADINGS[name]}, points", 100) for name in CONTRASTED}
    bidding = treatments[treatments["turns"] == "bidding"]
    forced = bidding[bidding["benchmark"] != "none"]
    overview = ["treatment", "board", "benchmark", "subjects", "clusters", "games", "bids", "moves"]
    sections = {
        "Treatments": [
            *_table("treatments", "What was played", treatments, overview),
            *(_BENCHMARKS[board] for board in treatments["board"].unique()),
        ],
        "Bids": [
            *_table(
                "bids",
                "Bids against the Richman bid",
                bidding,
                ["treatment", "bid_share", "bid_gap", "above_rate"],
                "Bids are shares of all chips. No bid can be below nothing, so noise alone can "
                "lift the mean gap. The last column takes the bids that miss the Richman bid by "
                "over half a chip: it is 50% if errors are as often up as down.",
            ),
            *_table(
                "unsafe_bids",
                "Over- and underbidding",
                forced,
                ["treatment", "judged_bids", "overbid_rate", "underbid_rate"],
                "A player with chips to spare may safely stray from the Richman bid. So a bid is "
                "judged too high or too low only where its player could force a result, and some "
                "reply to it would have ended that.",
            ),
            *figures.bids_against_benchmark(counted),
            *figures.bids_by_turn(counted),
        ],
        "Moves": [
            *_table(
                "moves",
                "The cost of moves",
                treatments[treatments["benchmark"] != "none"],
                ["treatment", "moves", "move_cost"],
                "The chance of winning with random turns that a move gave up against the best one. "
                "By Richman's theorem, it is also the rise in the share of chips needed.",
            ),
            *figures.move_costs(counted),
        ],
        "Won positions": _table(
            "won_positions",
            "Won positions thrown away",
            forced,
            ["treatment", "won_positions", "thrown_away"]
            + [f"thrown_away_by_{action}" for action in ("bid", "move")],
            "Bids and moves made where the player could force a win, and those after which they no "
            "longer could. An unsafe bid that the rival did not punish threw nothing away.",
        ),
        "Contrasts": _table(
            "contrasts",
            "The first treatment less the second",
            as_table(pairs),
            ["first", "second", *CONTRASTED],
            "Treatments on the same board are compared. They need not have met the same positions.",
        )
        + list(contrast_tables(found.contrasts, measures)),
    }
    return [Section(title, blocks) for title, blocks in sections.items() if blocks]


def _table(
    name: str, title: str, frame: pd.DataFrame, columns: Sequence[str], note: str = ""
) -> list[Any]:
    if frame.empty:
        return []
    kept = [c + end for c in columns for end in ("", "_low", "_high") if c + end in frame]
    return [ReportTable(name, title, frame[kept], note, _FORMATS, _HEADINGS)]


def _finding(row: Mapping[Any, Any]) -> Iterator[str]:
    yield f"{row['treatment']} ({count(row['subjects'], 'subject')}):"
    if pd.notna(row["bid_gap"]):
        yield f"The mean gap to the Richman bid was {_with_interval(row, 'bid_gap')} of all chips."
        if pd.notna(row["above_rate"]):
            yield f"Of the bids that missed it, {_with_interval(row, 'above_rate')} were above."
    elif pd.notna(row["bid_share"]):
        yield f"The mean bid was {_with_interval(row, 'bid_share')} of all chips."
    if pd.notna(row["judged_bids"]) and row["judged_bids"]:
        yield (
            f"Of {count(row['judged_bids'], 'bid')} with a result to keep, {row['overbids']:,} "
            f"were too high and {row['underbids']:,} too low. {row['thrown_away']:,} of "
            f"{count(row['won_positions'], 'won position')} were thrown away."
        )
    if pd.notna(row["move_cost"]):
        yield f"A move gave up {_with_interval(row, 'move_cost')} of a win on average."
    if row["benchmark"] == "estimated":
        yield "The benchmark for Hex is an estimate."
    if row["benchmark"] == "none":
        yield "Chess has no benchmark, so this only describes play."


def _with_interval(row: Mapping[Any, Any], name: str) -> str:
    value, low, high = (shown(row[name + end], _FORMATS[name]) for end in ("", "_low", "_high"))
    return value if pd.isna(row[f"{name}_low"]) else f"{value} (95% interval {low} to {high})"
