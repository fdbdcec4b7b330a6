from dataclasses import replace

import numpy as np
import pytest

from jrg.games.race import diagnostic
from jrg.games.race.diagnostic import diagnostic_starts
from solver import Race, solve
from solver.errors import InputError


def both_methods(race):
    return [race, replace(race, method="commit")]


@pytest.mark.parametrize("race", [Race(), Race(players=3, goal=60), Race(die=(0, 2, 3, 4))])
def test_one_can_err_both_ways_at_every_start_by_every_method(race):
    starts = diagnostic_starts(both_methods(race))
    assert len(set(starts)) == 24
    holds, dice = (solve(each).best_options(starts) for each in both_methods(race))
    needed = race.goal - np.array(starts)[:, 0]
    assert (holds > 4).all() and (holds < needed).all()
    assert (dice > 1).all() and (dice < race.max_dice).all()


def test_ordinary_starts_come_with_those_far_behind_and_far_ahead():
    leads = np.array([own - rival for own, rival in diagnostic_starts(both_methods(Race()))])
    assert (abs(leads) <= 35).sum() >= 8
    assert (leads < -50).sum() >= 3 and (leads > 50).sum() >= 3


def test_the_choice_is_the_same_whenever_and_in_whatever_order_it_is_asked():
    races = both_methods(Race(goal=60))
    first = diagnostic_starts(races, 10)
    diagnostic._starts.cache_clear()
    assert diagnostic_starts(races[::-1], 10) == first and len(first) == 10


@pytest.mark.parametrize(
    ("races", "cause"),
    [([Race(goal=10)], "Raise the goal"), ([Race(goal=50), Race(goal=60)], "one goal")],
)
def test_a_race_without_such_starts_is_refused(races, cause):
    with pytest.raises(InputError, match=cause):
        diagnostic_starts(races)
