"""Every method with any die, against a Markov chain that knows only the rules."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import Race, solve
from solver.errors import InputError
from solver.race import rolling
from solver.race.lotteries import score_chances
from solver.race.rules import METHODS, RaceState, plan
from tests.solver.race.by_rules import Chain


@st.composite
def races(draw, method, goals, most_faces):
    scoring = draw(st.lists(st.integers(1, 7), min_size=1, max_size=most_faces - 2))
    die = draw(st.permutations([0] * draw(st.integers(1, 2)) + scoring))
    players = draw(st.sampled_from(sorted(goals)))
    goal = goals[players] - draw(st.integers(0, goals[players] - 1))
    return Race(players, goal, method, draw(st.integers(1, 3)), die)


def claimed(solution, chain):
    """The first seat's chance in each state of the chain that starts a turn, and their numbers."""
    race = solution.race
    starts = [
        (number, state)
        for number, state in enumerate(chain.states)
        if race.movers(state) and not (state.turn_total or state.plan)
    ]
    return [solution.win[s.from_mover][-s.mover] for _, s in starts], [n for n, _ in starts]


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(data=st.data())
def test_two_players_values_are_those_of_plain_value_iteration(method, data):
    race = data.draw(races(method, {2: 9}, 5))
    solution, chain = solve(race, cache=False), Chain(race)
    values, (win, starts) = chain.minimax(), claimed(solution, chain)
    assert win == pytest.approx(values[starts], abs=1e-11)
    for (state, move), worth in zip(chain.choices, chain.leads_to @ values, strict=True):
        if state.mover == 0 and not state.plan:
            assert solution.move_values(state)[move] == pytest.approx(worth, abs=1e-11)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8)
@given(data=st.data())
def test_by_the_rules_alone_nobody_gains_by_deviating(method, data):
    race = data.draw(races(method, {3: 5, 4: 3}, 4))
    solution, chain = solve(race, cache=False), Chain(race)
    profile, (win, starts) = [solution.strategy] * race.players, claimed(solution, chain)
    for respond in (False, True):
        assert win == pytest.approx(chain.values(profile, 0, respond=respond)[starts], abs=1e-11)


@pytest.mark.parametrize("method", METHODS)
@given(data=st.data())
def test_larger_races_are_certified(method, data):
    race = data.draw(races(method, {2: 60, 3: 22, 4: 9, 5: 5}, 20))
    assert solve(race, cache=False).exploitability <= 1e-9


@pytest.mark.parametrize(
    "race", [Race(3, 27, die=(0, 0, 3, 5)), Race(3, 48, "plan", die=(0, 0, 5, 8))], ids=str
)
def test_a_mixer_may_be_indifferent_at_several_totals(race):
    solution = solve(race)
    assert solution.mixes and solution.exploitability < 1e-12


def test_a_leader_whose_chance_rounds_to_1_does_not_stall():
    solution = solve(Race(2, 250, die=(0, 1)), cache=False)
    assert solution.win[200, 0, 0] == pytest.approx(1, abs=1e-14)
    assert solution.policy((200, 0), 1) == {"hold": 1}


def test_plans_that_are_one_lottery_have_one_value_and_one_name():
    solution = solve(Race(2, 30, "plan", die=(0, 4, 4)))
    values = solution.option_values([(20, 25)])[0]
    assert [len(set(part)) for part in np.split(values, [4, 8])] == [1, 1, 1]
    assert solution.best_options([(20, 29), (29, 0)]).tolist() == [10, 1]
    assert solution.best_move(RaceState((29, 20), 1)) == plan(10)


def test_with_equal_faces_the_three_methods_are_one_game():
    free, commit, planned = (solve(Race(2, 40, method, die=(0, 4, 4, 4))) for method in METHODS)
    scores = [(own, rival) for own in range(0, 40, 4) for rival in range(40)]
    assert (free.best_options(scores) == 4 * commit.best_options(scores)).all()
    assert (free.best_options(scores) == planned.best_options(scores)).all()


def test_what_a_plan_scores():
    chances = score_chances(Race(2, 4, "plan", die=(0, 1, 2, 2)))
    assert chances[1].tolist() == [5 / 16, 0, 9 / 16, 2 / 16, 0]


def test_there_is_no_advice_while_chance_rolls():
    with pytest.raises(InputError, match="No player has a move"):
        solve(Race(2, 9, "plan")).move_values(RaceState((0, 0), plan=5))


def test_values_are_the_same_with_and_without_compiling(monkeypatch):
    solution = solve(Race())
    compiled = solution.turn_values([(41, 49)] * 100)[1][0]
    monkeypatch.setattr(rolling, "_compiled", None)
    assert solution.turn_values([(41, 49)])[1][0].tolist() == compiled.tolist()
