"""The bidding games, as `jrg analyze` and `jrg package` see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.bidding.codebook import DECISIONS, SCORED
from analysis.bidding.log import prepare
from analysis.bidding.measures import CONTRASTED, MEANS, BiddingResults, measure_bidding
from analysis.bidding.report import bidding_report
from analysis.games import Game, Options
from analysis.logs import is_simulated
from analysis.regression import regress
from analysis.report import Report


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
