import subprocess
import sys

import numpy as np
import pytest

from solver import Race
from solver.errors import IllegalMoveError, InputError
from solver.race.rules import HOLD, METHODS, ROLL, RaceState, commit, plan
from solver.rules import CHANCE, FORFEIT

FREE, COMMIT = Race(3, 20), Race(3, 20, "commit", 4)


def test_a_turn_opens_with_a_roll():
    assert FREE.legal_moves(FREE.start(), 0) == (ROLL,)
    assert FREE.legal_moves(RaceState((0, 0, 0), 0, 2), 0) == (ROLL, HOLD)
    with pytest.raises(IllegalMoveError):
        FREE.apply(FREE.start(), 0, HOLD)


@pytest.mark.parametrize(
    ("move", "faces", "after"),
    [
        (ROLL, [5], RaceState((1, 2, 7), 2, 12, 9)),
        (ROLL, [1], RaceState((1, 2, 7), 0, 0, 10)),
        (HOLD, [], RaceState((1, 2, 14), 0, 0, 10)),
        (FORFEIT, [], RaceState((1, 2, 7), 0, 0, 10)),
    ],
)
def test_free_roll(move, faces, after):
    assert FREE.apply(RaceState((1, 2, 7), 2, 7, 9), 2, move, faces) == after
    assert FREE.winners(after) == ()


def test_reaching_the_goal_wins_at_once():
    end = FREE.apply(RaceState((1, 2, 7), 2, 7), 2, ROLL, [6])
    assert (FREE.winners(end), FREE.movers(end)) == ((2,), ())


@pytest.mark.parametrize(("faces", "banked"), [([2, 6, 3], 11), ([6, 1, 6], 0)])
def test_a_commitment_scores_its_sum_unless_any_die_is_a_1(faces, banked):
    assert COMMIT.apply(COMMIT.start(), 0, commit(3), faces) == RaceState((banked, 0, 0), 1, 0, 2)


@pytest.mark.parametrize("dice", [0, 5])
def test_a_commitment_is_from_one_die_to_the_most(dice):
    with pytest.raises(IllegalMoveError):
        COMMIT.apply(COMMIT.start(), 0, commit(dice), [2] * dice)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"players": 1}, "players must be a whole number from 2"),
        ({"goal": 0}, "goal must be"),
        ({"goal": 10.5}, "goal must be"),
        ({"goal": "100"}, "goal must be"),
        ({"max_dice": True}, "max_dice must be"),
        ({"method": "comit"}, "Did you mean 'commit'"),
        ({"die": (1, 2, 3)}, "can never bust"),
        ({"die": (0, 0)}, "can never score"),
        ({"die": (0,)}, "2 to 20 faces, not 1"),
        ({"die": range(21)}, "2 to 20 faces, not 21"),
        ({"die": (0, -2)}, "cannot have -2"),
        ({"die": (0, 2.5)}, "cannot have 2.5"),
        ({"die": "0,two"}, "cannot have 'two'"),
        ({"die": None}, "cannot have None"),
        ({"die": (0, 1001)}, "at most 1000"),
    ],
)
def test_a_bad_race_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Race(**settings)


def test_numpy_integers_become_plain_ones_so_that_sizes_cannot_overflow():
    race = Race(np.int8(5), np.int8(100))
    assert race.goal**race.players == 10**10


@pytest.mark.parametrize("die", [[0, 2, 3], np.array([0, 2, 3]), "0,2,3", " [0, 2, 3] ", "0 2 3"])
def test_a_die_is_the_same_however_it_is_given(die):
    assert {Race(die=die)} == {Race(die=(0, 2, 3))}


def test_a_face_is_a_place_on_the_die():
    race = Race(2, 20, "commit", die=(5, 0, 1, 0))
    assert list(race.faces(race.start(), commit(1))) == [1, 2, 3, 4]
    assert (race.bust_chance, race.points_per_die) == (0.5, 3)
    assert race.apply(race.start(), 0, commit(3), [1, 1, 3]).scores == (11, 0)
    assert race.apply(race.start(), 0, commit(2), [1, 4]).scores == (0, 0)
    with pytest.raises(IllegalMoveError):
        race.apply(race.start(), 0, commit(1), [5])


@pytest.mark.parametrize(
    ("total", "faces", "banked"),
    [(8, [3, 5], 8), (8, [3, 4, 6], 13), (8, [6, 1], 0), (20, [6] * 3, 18)],
)
def test_chance_rolls_for_a_plan_until_its_total_a_bust_or_the_goal(total, faces, banked):
    race = Race(2, 20, "plan")
    state = race.apply(RaceState((0, 4), 1), 1, plan(total))
    for face in faces:
        assert (race.movers(state), race.legal_moves(state, 1)) == ((CHANCE,), ())
        assert race.legal_moves(state, CHANCE) == (ROLL,)
        state = race.apply(state, CHANCE, ROLL, [face])
    assert state == RaceState((0, 4 + banked), 0, 0, 2)


@pytest.mark.parametrize("move", [plan(0), plan(21), ROLL, HOLD, commit(1)])
def test_a_plan_is_from_one_point_to_the_goal(move):
    race = Race(2, 20, "plan")
    with pytest.raises(IllegalMoveError):
        race.apply(race.start(), 0, move, [2] * race.dice_needed(race.start(), move))


@pytest.mark.parametrize("method", METHODS)
def test_a_forfeit_passes_the_turn_by_every_method(method):
    race = Race(2, 20, method)
    assert race.apply(RaceState((3, 4)), 0, FORFEIT) == RaceState((3, 4), 1, 0, 2)


@pytest.mark.parametrize(
    ("method", "moves"),
    [("free-roll", [ROLL, HOLD]), ("commit", [commit(3)] * 2), ("plan", [plan(10)] * 2)],
)
def test_each_method_turns_an_aim_into_moves(method, moves):
    turns = Race(2, 20, method, die=(0, 2, 3, 4)).turns
    option = turns.nearest(10.2)
    assert [turns.move(option, total) for total in (9, 10)] == moves
    assert abs(turns.aims[option - 1] - 10.2) <= turns.step / 2
    assert (turns.nearest(-5), turns.nearest(1e6)) == (1, turns.options[-1])


def test_rules_and_checks_load_no_numerical_library():
    program = (
        "import sys, solver, solver.race.strategies as s;"
        "s.check_strategy('equilibrium', solver.Race(method='plan'));"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
