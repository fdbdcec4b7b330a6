"""The coin game, as `jrg analyze` and `jrg package` see it."""

from functools import partial

import pandas as pd

from analysis.findings import Findings, one_cluster_warnings
from analysis.games import GameAnalysis, Options
from analysis.logs import moves as logs
from analysis.logs.sample import Sample
from analysis.statistics.contrasts import contrasts_of_means, pairs_of
from analysis.statistics.regression import regress
from jrg.games.coins.analysis import measures
from jrg.games.coins.analysis.codebook import DECISIONS, SCORED
from jrg.games.coins.analysis.log import prepare
from jrg.games.coins.analysis.report import coin_report
from jrg.games.coins.analysis.scoring import score_choices

_BREAKDOWNS = {
    "by_roll": "roll",
    "by_coins_free": "coins_free",
    "by_row": "row",
    "by_game": "game_number",
}


def measure(log: pd.DataFrame, options: Options) -> Findings:
    reasons = logs.exclusions(log)
    choices = score_choices(log, logs.is_counted(reasons, options.keep_interrupted))
    treatments = measures.treatments(choices)
    pairs = pairs_of(choices, options.primary)
    regressions = {formula: regress(choices, formula) for formula in options.formulas}
    return Findings(
        treatments,
        contrasts_of_means(choices, ("best", *measures.LOSSES), pairs, options.primary),
        Sample(log, reasons, options.people),
        partial(coin_report, choices),
        regressions,
        one_cluster_warnings(treatments),
        {key: measures.breakdown(choices, [column]) for key, column in _BREAKDOWNS.items()},
    )


ANALYSIS = GameAnalysis("coins", DECISIONS, SCORED, prepare, measure)
