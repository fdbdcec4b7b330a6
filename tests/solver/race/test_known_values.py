"""Values that were published, or computed by solvers written apart from this one.

The published ones are Neller and Presser's (2004, 2005 and 2010).
"""

from itertools import product

import numpy as np
import pytest

from solver import Race, solve
from solver.race.equilibrium import find_equilibrium
from solver.race.profiles import best_response, win_probabilities

PAIRS = list(product(range(100), repeat=2))


def digits(text):
    """Equal to whatever rounds to these digits."""
    return pytest.approx(float(text), abs=0.5 * 10.0 ** -(len(text) - 2))


def holds(solution, scores):
    return [t for t in solution.hold_chances([scores])[0].nonzero()[0].tolist() if t > 1]


@pytest.mark.parametrize(
    ("race", "start"),
    [
        (Race(2, 10), "0.7094243226"),
        (Race(2, 30), "0.5679147445"),
        (Race(2, 100), "0.5305927253"),
        (Race(3, 30), "0.42740770 0.32518361 0.24740869"),
        (Race(3, 60), "0.37642786 0.33083383 0.29273831"),
        (Race(3, 100), "0.3655935 0.3318555 0.3025509"),
        (Race(4, 30), "0.35969953 0.27366935 0.20821522 0.15841590"),
        (Race(4, 60), "0.293353 0.260937 0.234102 0.211608"),
        (Race(5, 20), "0.41488009 0.25910956 0.16182450 0.10106601 0.06311985"),
        (Race(5, 30), "0.32100919 0.24423267 0.18581898 0.14137622 0.10756294"),
        (Race(2, 100, "commit"), "0.5298653943"),
        (Race(2, 100, "commit", 10), "0.5306649245"),
        (Race(3, 30, "commit"), "0.40922478 0.32787068 0.26290454"),
        (Race(3, 60, "commit"), "0.375223 0.331077 0.293700"),
        (Race(4, 30, "commit"), "0.33493819 0.27033001 0.21831703 0.17641477"),
        (Race(2, 100, "plan"), "0.5305927885"),
        (Race(3, 30, "commit", die=(0, 0, 3, 4, 5, 6)), "0.37507544 0.33108635 0.29383821"),
    ],
    ids=str,
)
def test_chances_at_the_start(race, start):
    if race.goal**race.players > 10**6:
        # Certificates of this size take long, and are left to benchmarks/solver.py.
        found = find_equilibrium(race).win[(0,) * race.players].tolist()
    else:
        found = list(solve(race).start)
        assert solve(race).exploitability < 1e-12
    assert found[: len(start.split())] == [digits(text) for text in start.split()]
    assert sum(found) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("players", "goal", "first"),
    [(2, 10, []), (2, 30, []), (2, 100, [21]), (3, 60, [29]), (3, 100, [23])],
)
def test_the_opening_turn_holds_from(players, goal, first):
    assert holds(solve(Race(players, goal)), (0,) * players)[:1] == first


def test_the_best_strategy_is_not_a_threshold():
    solution = solve(Race())
    assert holds(solution, (41, 49))[:7] == [22, 23, 24, 25, 26, 28, 29]
    assert solution.policy((41, 49), 27) == {"roll": 1}
    uneven = [
        scores
        for scores in PAIRS
        if (totals := holds(solution, scores)) and len(totals) < 100 - scores[0] - totals[0]
    ]
    assert len(uneven) == 2503


def test_commit_opens_with_6_dice_and_never_needs_more_than_26():
    solution = solve(Race(2, 100, "commit", 50))
    assert solution.policy((0, 0)) == {"commit 6": 1}
    assert solution.dice_values(PAIRS).argmax(axis=1).max() + 1 == 26


@pytest.mark.parametrize(
    ("name", "against_equilibrium", "best_reply"),
    [
        ("hold at 20", "0.460080", "0.587368"),
        ("hold at 25", "0.478931", "0.562110"),
        ("keep pace", "0.495390", "0.543918"),
    ],
)
def test_simple_strategies(name, against_equilibrium, best_reply):
    first = win_probabilities(Race(), [name, "equilibrium"])[0]
    second = win_probabilities(Race(), ["equilibrium", name])[1]
    assert (first + second) / 2 == digits(against_equilibrium)
    assert best_response(Race(), [name, name]).start == digits(best_reply)


def test_two_equilibria_at_goal_50_differ_in_which_player_never_holds():
    cycle = [(0, 7, 7), (7, 7, 0), (7, 0, 7)]
    first, second = solve(Race(3, 50)).equilibria()
    assert first.flagged([*cycle, (0, 0, 0)]).tolist() == [True, True, True, False]
    assert [holds(first, scores)[:1] for scores in cycle] == [[24], [22], []]
    assert [holds(second, scores)[:1] for scores in cycle] == [[24], [], [22]]
    assert 1e-3 < np.abs(first.win - second.win).max() < 1e-2
    assert first.start == pytest.approx(second.start, abs=1e-7)
    assert max(first.exploitability, second.exploitability) < 1e-12


def test_three_players_to_100_mix_in_36_cycles():
    mixes = solve(Race(3, 100)).mixes
    assert len({min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in mixes}) == 36


def test_the_mixture_at_goal_62():
    solution = solve(Race(3, 62))
    assert solution.policy((0, 1, 30), 28)["roll"] == digits("0.773425")
    assert solution.policy((30, 0, 1), 14)["roll"] == digits("0.035514")
    assert solution.win[0, 1, 30].tolist() == [*map(digits, ["0.204698", "0.195133", "0.600169"])]


@pytest.mark.parametrize("race", [Race(3, 62), Race(3, 55, "commit"), Race(4, 58)], ids=str)
def test_the_first_goal_that_needs_a_mixture(race):
    # A lower goal is the same race with a head start for all, so one solve covers them all.
    mixes = find_equilibrium(race).mixes
    assert mixes and all(min(scores) == 0 for scores in mixes)


@pytest.mark.parametrize(
    ("die", "free_roll", "commit"),
    [
        ((0, 0, 3, 4, 5, 6), "0.5212549821", "0.5205162627"),
        ((0, 2, 3, 4), "0.5208161792", "0.5203112897"),
        ((0, *range(2, 11)), "0.5454297251", "0.5479750715"),
        ((0, 1, 2, 3, 4, 5), "0.5264720770", "0.5254896349"),
        ((0, 4, 4, 4, 4, 4), "0.5307129147", "0.5307129147"),
    ],
)
def test_other_dice(die, free_roll, commit):
    assert solve(Race(die=die)).start[0] == digits(free_roll)
    assert solve(Race(method="commit", die=die)).start[0] == digits(commit)


def test_a_plan_is_nearly_as_good_as_rolling_freely():
    planned = solve(Race(method="plan"))
    assert planned.policy((0, 0)) == {"plan 21": 1}
    assert 1e-4 < np.abs(planned.win - solve(Race()).win).max() <= 0.00034
    for players in (2, 3):
        free, bound = (solve(Race(players, 30, method)).win for method in ("free-roll", "plan"))
        np.testing.assert_allclose(bound, free, rtol=0, atol=1e-14)
