"""The race, as `jrg analyze` and `jrg package` see it."""

import pandas as pd

from analysis.behaviour.rules import load_rules
from analysis.findings import Findings
from analysis.games import GameAnalysis, Options
from analysis.race.audit import prepare
from analysis.race.codebook import DECISIONS
from analysis.race.results import measure
from analysis.race.scoring import SCORED


def _analyze(log: pd.DataFrame, options: Options) -> Findings:
    return measure(log, options).findings


ANALYSIS = GameAnalysis("race", DECISIONS, SCORED, prepare, _analyze, ("bias", "rule"), load_rules)
