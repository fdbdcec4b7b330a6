"""The bidding games, as `jrg analyze` and `jrg package` see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.games import Game, Options
from analysis.logs.moves import is_simulated
from analysis.report import Report
from analysis.statistics.regression import regress
from jrg.games.bidding.analysis.codebook import DECISIONS, SCORED
from jrg.games.bidding.analysis.log import prepare
from jrg.games.bidding.analysis.measures import CONTRASTED, MEANS, BiddingResults, measure_bidding
from jrg.games.bidding.analysis.report import bidding_report


@dataclass(frozen=True)
class _Findings:
    results: BiddingResults
    options: Options
    regressions: dict[str, pd.DataFrame]

    def to_dict(self) -> Mapping[str, Any]:
        treatments = _nested(self.results.treatments, MEANS)
        contrasts = _nested(self.results.contrasts, CONTRASTED)
        return {
            "simulated": is_simulated(self.results.scored),
            "treatments": treatments,
            "contrasts": [
                {"treatments": [c.pop("first"), c.pop("second")], **c} for c in contrasts
            ],
            "regressions": self.regressions,
        }

    def report(self) -> Report:
        return bidding_report(self.results, self.options, self.regressions)


def _nested(table: pd.DataFrame, means: tuple[str, ...]) -> list[dict[Any, Any]]:
    rows = table.to_dict("records")
    for row in rows:
        for name in means:
            bounds = {"low": row.pop(f"{name}_low"), "high": row.pop(f"{name}_high")}
            row[name] = {"estimate": row[name], **bounds}
    return list(rows)


def _analyze(log: pd.DataFrame, options: Options) -> _Findings:
    results = measure_bidding(log, options.keep_interrupted)
    fits = {formula: regress(results.counted, formula) for formula in options.formulas}
    return _Findings(results, options, fits)


GAME = Game("bidding", DECISIONS, SCORED, prepare, _analyze)
