"""The race, as `jrg analyze` and `jrg package` see it."""

import pandas as pd

from analysis.games import Findings, Game, Options
from analysis.race.audit import prepare
from analysis.race.codebook import DECISIONS
from analysis.race.scoring import SCORED

__all__ = ["GAME", "prepare"]


def _analyze(log: pd.DataFrame, options: Options) -> Findings:
    from analysis.race.results import measure

    return measure(log, options)


GAME = Game("race", DECISIONS, SCORED, prepare, _analyze)
