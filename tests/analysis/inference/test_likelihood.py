import numpy as np
import pytest

from analysis.behaviour.rules import BUILT_IN, LOGIT, Guessing, with_lapses
from analysis.race.inference import likelihood
from analysis.race.inference.likelihood import ParameterGrid
from analysis.race.inference.sample import samples
from analysis.simulation import Population
from solver import Race
from tests.analysis.inference.simulated import simulated

RACES = [Race(goal=50, method=method) for method in ("free-roll", "commit", "plan")]


@pytest.mark.parametrize("race", [*RACES, Race(goal=50, method="plan", die=(0, 4, 4, 8))])
def test_the_grid_tabulates_the_rules_own_chances(race):
    (sample,) = samples(simulated(race, Population(bias=4, lapses=0.05), pairs=1, games=4))
    (play,), grid = sample.plays, ParameterGrid.around(sample, BUILT_IN)
    table, ones = grid.log_likelihoods(sample, 0.05), np.ones(len(play.rows))
    for index, rule in enumerate(BUILT_IN):
        # The logit's table is exact at whole dice, and other aims are rounded to half a point.
        place = np.abs(grid.levels[index] - (4 if rule is LOGIT else 3.5)).argmin()
        level, noise = grid.levels[index, place] * ones, grid.noises[index, 10] * ones
        chances = likelihood.chances(rule, play.choices, level, noise)
        logs = np.log(with_lapses(chances, 0.05, likelihood.moves(play.choices)))
        expected = np.bincount(play.chooser, logs + 0.015 * isinstance(rule, Guessing))
        rounded = rule.name == "partial tracking" or rule is LOGIT
        assert table[index, :, place, 10] == pytest.approx(expected, rel=0.02 if rounded else 1e-4)
