"""The bidding games, as `jrg analyze` and `jrg package` see them."""

from functools import partial

import pandas as pd

from analysis.findings import Findings, one_cluster_warnings
from analysis.games import GameAnalysis, Options
from analysis.logs.sample import Sample
from analysis.statistics.contrasts import contrasts_of_means, pairs_of
from analysis.statistics.regression import regress
from jrg.games.bidding.analysis import measures
from jrg.games.bidding.analysis.codebook import DECISIONS, SCORED
from jrg.games.bidding.analysis.log import prepare
from jrg.games.bidding.analysis.report import bidding_report
from jrg.games.bidding.analysis.scoring import score


def measure(log: pd.DataFrame, options: Options) -> Findings:
    scored = score(log)
    counted = measures.counted_rows(scored, options.keep_interrupted)
    treatments = measures.treatments(counted)
    boards = {each["treatment"]: each["board"] for each in treatments}
    pairs = [
        pair
        for pair in pairs_of(counted, options.primary)
        if boards[pair[0]] == boards[pair[1]] or pair == options.primary
    ]
    regressions = {formula: regress(counted, formula) for formula in options.formulas}
    return Findings(
        treatments,
        contrasts_of_means(counted, measures.CONTRASTED, pairs, options.primary),
        Sample(scored, scored["excluded"], options.people),
        partial(bidding_report, counted),
        regressions,
        one_cluster_warnings(treatments),
    )


ANALYSIS = GameAnalysis("bidding", DECISIONS, SCORED, prepare, measure)
