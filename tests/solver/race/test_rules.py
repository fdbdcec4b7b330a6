import numpy as np
import pytest

from solver import Race
from solver.errors import IllegalMoveError, InputError
from solver.race.rules import HOLD, ROLL, RaceState, commit
from solver.rules import FORFEIT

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
    ],
)
def test_a_bad_race_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Race(**settings)


def test_numpy_integers_become_plain_ones_so_that_sizes_cannot_overflow():
    race = Race(np.int8(5), np.int8(100))
    assert race.goal**race.players == 10**10
