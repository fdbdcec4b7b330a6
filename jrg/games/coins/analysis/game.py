"""The coin game, as `jrg analyze` and `jrg package` see it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.games import Game, Options
from analysis.logs import moves as logs
from analysis.report import Report
from analysis.statistics.regression import regress
from jrg.games.coins.analysis import measures
from jrg.games.coins.analysis.codebook import DECISIONS, SCORED
from jrg.games.coins.analysis.log import prepare
from jrg.games.coins.analysis.scoring import score_choices


@dataclass(frozen=True, eq=False)
class CoinFindings:
    log: pd.DataFrame
    reasons: pd.Series
    """Why each row of the log is left out, if it is."""
    options: Options
    choices: pd.DataFrame
    """The counted ones, scored."""
    treatments: list[dict[str, Any]]
    contrasts: list[dict[str, Any]]
    regressions: dict[str, pd.DataFrame]

    def to_dict(self) -> dict[str, Any]:
        return {
            "simulated": logs.is_simulated(self.log),
            "treatments": self.treatments,
            "contrasts": self.contrasts,
            "by_roll": measures.breakdown(self.choices, ["roll"]),
            "by_coins_free": measures.breakdown(self.choices, ["coins_free"]),
            "by_row": measures.breakdown(self.choices, ["row"]),
            "by_game": measures.breakdown(self.choices, ["game_number"]),
            "regressions": self.regressions,
            "warnings": self.warnings,
        }

    @property
    def warnings(self) -> list[str]:
        alone = [t["treatment"] for t in self.treatments if t["clusters"] < 2]
        return [f"{label}: one cluster gives no intervals." for label in alone]

    def report(self) -> Report:
        from jrg.games.coins.analysis.report import coin_report

        return coin_report(self)


def measure(log: pd.DataFrame, options: Options) -> CoinFindings:
    reasons = logs.exclusions(log)
    choices = score_choices(log, logs.is_counted(reasons, options.keep_interrupted))
    return CoinFindings(
        log,
        reasons,
        options,
        choices,
        measures.treatments(choices),
        measures.contrasts(choices),
        {formula: regress(choices, formula) for formula in options.formulas},
    )


GAME = Game("coins", DECISIONS, SCORED, prepare, measure)
