"""What each treatment's bids and moves come to."""

from collections.abc import Callable
from typing import Any, Final

import pandas as pd

from analysis.logs import moves as logs
from analysis.statistics.jackknife import mean
from jrg.games.bidding.analysis.codebook import BID, OVER, UNDER

BENCHMARKS: Final = {"tic-tac-toe": "exact", "hex": "estimated", "chess": "none"}
MEANS: Final = ("bid_share", "bid_gap", "above_rate", "overbid_rate", "underbid_rate", "move_cost")
CONTRASTED: Final = ("bid_share", "bid_gap", "move_cost")
COUNTS: Final[dict[str, Callable[[pd.DataFrame], Any]]] = {
    "judged_bids": lambda rows: rows["overbid_rate"].count(),
    "overbids": lambda rows: rows["overbid_rate"].sum(),
    "underbids": lambda rows: rows["underbid_rate"].sum(),
    "won_positions": lambda rows: rows["thrown_away"].count(),
    "thrown_away": lambda rows: rows["thrown_away"].sum(),
    "thrown_away_by_bid": lambda rows: rows.loc[rows["action"] == BID, "thrown_away"].sum(),
    "thrown_away_by_move": lambda rows: rows.loc[rows["action"] != BID, "thrown_away"].sum(),
}


def counted_rows(scored: pd.DataFrame, keep_interrupted: bool = False) -> pd.DataFrame:
    """The bids and moves that count, with a column for each of MEANS."""
    counted = scored[logs.is_counted(scored["excluded"], keep_interrupted)]
    verdict = counted["verdict"].where(counted["verdict"] != "")
    chips_off = counted["bid_gap"] * (counted["chips"] + counted["rival_chips"]).astype(float)
    return counted.assign(
        # No bid is below nothing, so noise alone lifts the mean gap. It leaves this at a half.
        above_rate=(chips_off > 0).astype(float).where(chips_off.abs() > 0.5),
        overbid_rate=(verdict == OVER).astype(float).where(verdict.notna()),
        underbid_rate=(verdict == UNDER).astype(float).where(verdict.notna()),
    )


def treatments(counted: pd.DataFrame) -> list[dict[str, Any]]:
    return [_treatment(str(label), rows) for label, rows in counted.groupby("treatment")]


def _treatment(label: str, rows: pd.DataFrame) -> dict[str, Any]:
    board, turns, bids = rows["board"].iloc[0], rows["turns"].iloc[0], rows["action"] == BID
    judged = board != "chess" and turns == "bidding"
    summary: dict[str, Any] = {
        "treatment": label,
        "board": board,
        "turns": turns,
        "benchmark": BENCHMARKS[board],
        "subjects": rows["participant"].nunique(),
        "clusters": rows["cluster"].nunique(),
        "games": rows["game"].nunique(),
        "bids": int(bids.sum()),
        "moves": int((~bids).sum()),
        **{name: int(count(rows)) if judged else None for name, count in COUNTS.items()},
    }
    for name in MEANS:
        least = -1 if name == "bid_gap" else 0
        summary[name] = mean(rows[name], rows["cluster"]).estimate().clipped(least, 1)
    return summary
