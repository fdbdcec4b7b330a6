"""The race, as `jrg analyze` and `jrg package` see it."""

import pandas as pd

from analysis.games import Findings, Game, Options
from analysis.race.audit import audit
from analysis.race.codebook import DECISIONS
from analysis.race.log import normalise
from analysis.race.scoring import SCORED


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    log = normalise(frame)
    audit(log)
    return log


def _analyze(log: pd.DataFrame, options: Options) -> Findings:
    from analysis.race.results import measure

    return measure(log, options)


GAME = Game("race", DECISIONS, SCORED, prepare, _analyze)
