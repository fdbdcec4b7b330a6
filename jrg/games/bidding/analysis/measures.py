"""What each treatment's bids and moves come to, and how treatments differ."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.logs import moves as logs
from analysis.statistics.clustered import clustered_difference, clustered_mean
from jrg.games.bidding.analysis.codebook import BID, OVER, UNDER
from jrg.games.bidding.analysis.scoring import score

BENCHMARKS: Final = {"tic-tac-toe": "exact", "hex": "estimated", "chess": "none"}
MEANS: Final = ("bid_share", "bid_gap", "above_rate", "overbid_rate", "underbid_rate", "move_cost")
CONTRASTED: Final = ("bid_share", "bid_gap", "move_cost")
_COUNTS: Final[dict[str, Callable[[pd.DataFrame], Any]]] = {
    "judged_bids": lambda rows: rows["overbid_rate"].count(),
    "overbids": lambda rows: rows["overbid_rate"].sum(),
    "underbids": lambda rows: rows["underbid_rate"].sum(),
    "won_positions": lambda rows: rows["thrown_away"].count(),
    "thrown_away": lambda rows: rows["thrown_away"].sum(),
    "thrown_away_by_bid": lambda rows: rows.loc[rows["action"] == BID, "thrown_away"].sum(),
    "thrown_away_by_move": lambda rows: rows.loc[rows["action"] != BID, "thrown_away"].sum(),
}


@dataclass(frozen=True, eq=False)
class BiddingResults:
    scored: pd.DataFrame
    """Every row of the log, with its scores."""
    counted: pd.DataFrame
    treatments: pd.DataFrame
    contrasts: pd.DataFrame
    """The first treatment less the second. A mean x has its 95% interval in x_low and x_high."""


def measure_bidding(log: pd.DataFrame, keep_interrupted: bool = False) -> BiddingResults:
    scored = score(log)
    counted = scored[logs.is_counted(scored["excluded"], keep_interrupted)]
    verdict = counted["verdict"].where(counted["verdict"] != "")
    chips_off = counted["bid_gap"] * (counted["chips"] + counted["rival_chips"]).astype(float)
    counted = counted.assign(
        # No bid is below nothing, so noise alone lifts the mean gap. It leaves this at a half.
        above_rate=(chips_off > 0).astype(float).where(chips_off.abs() > 0.5),
        overbid_rate=(verdict == OVER).astype(float).where(verdict.notna()),
        underbid_rate=(verdict == UNDER).astype(float).where(verdict.notna()),
    )
    groups = {str(label): rows for label, rows in counted.groupby("treatment")}
    treatments = [_treatment(label, rows) for label, rows in groups.items()]
    contrasts = [
        _contrast(first, second, pd.concat([groups[first], groups[second]]))
        for first, second in combinations(groups, 2)
        if groups[first]["board"].iloc[0] == groups[second]["board"].iloc[0]
    ]
    table = pd.DataFrame(treatments)
    table = table.astype({name: "Int64" for name in _COUNTS if name in table})
    return BiddingResults(scored, counted, table, pd.DataFrame(contrasts))


def _treatment(label: str, rows: pd.DataFrame) -> dict[str, Any]:
    board, turns, bids = rows["board"].iloc[0], rows["turns"].iloc[0], rows["action"] == BID
    judged = board != "chess" and turns == "bidding"
    summary = {
        "treatment": label,
        "board": board,
        "turns": turns,
        "benchmark": BENCHMARKS[board],
        "subjects": rows["participant"].nunique(),
        "clusters": rows["cluster"].nunique(),
        "games": rows["game"].nunique(),
        "bids": int(bids.sum()),
        "moves": int((~bids).sum()),
        **{name: int(count(rows)) if judged else None for name, count in _COUNTS.items()},
    }
    for name in MEANS:
        known = rows.dropna(subset=name)
        mean = clustered_mean(known[name], known["cluster"])
        summary |= _interval(name, np.clip(mean, -1 if name == "bid_gap" else 0, 1))
    return summary


def _contrast(first: str, second: str, rows: pd.DataFrame) -> dict[str, Any]:
    contrast: dict[str, Any] = {"first": first, "second": second}
    for name in CONTRASTED:
        known = rows.dropna(subset=name)
        difference = clustered_difference(
            known[name], known["cluster"], known["treatment"] == first
        )
        contrast |= _interval(name, difference)
    return contrast


def _interval(name: str, estimate: Iterable[float]) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
