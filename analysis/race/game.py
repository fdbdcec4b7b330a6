"""The race, as `jrg analyze` and `jrg package` see it."""

import pandas as pd

from analysis.findings import Findings
from analysis.games import GameAnalysis, Options
from analysis.logs.sample import Sample
from analysis.race.audit import prepare
from analysis.race.behaviour.catalogue import load_rules
from analysis.race.codebook import DECISIONS
from analysis.race.scoring import SCORED

__all__ = ["ANALYSIS", "prepare"]


def _analyze(log: pd.DataFrame, options: Options) -> Findings:
    from analysis.race.results import measure

    results = measure(log, options)
    found = results.to_dict()
    return Findings(
        found["treatments"],
        found["contrasts"],
        Sample(results.decisions, results.decisions["excluded"], options.people),
        lambda _: results.report(),
        results.regressions,
        found["warnings"],
        {"sensitivity": found["sensitivity"]},
    )


ANALYSIS = GameAnalysis("race", DECISIONS, SCORED, prepare, _analyze, ("bias", "rule"), load_rules)
