import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.race.audit import missing_turns
from analysis.race.game import prepare
from solver import Race
from solver.errors import InputError, TooLargeError
from tests.analysis.race.played import COMMIT, SMALL, play, table

RACES = st.builds(
    Race, st.integers(2, 5), st.integers(8, 30), st.sampled_from(["free-roll", "commit"])
)


@settings(max_examples=15)
@given(RACES, st.integers(0, 99), st.integers(1, 60), st.booleans())
def test_whatever_the_rules_allow_passes_however_early_it_stops(race, seed, moves, faces):
    log = play(race, seed=seed, groups=1).head(moves).sample(frac=1, random_state=0)
    assert len(prepare(log if faces else log.drop(columns="faces"))) == len(log)


@settings(max_examples=15)
@given(RACES, st.integers(0, 99), st.sampled_from(["score", "rival_1", "turn_total"]), st.data())
def test_with_the_faces_any_changed_number_is_caught(race, seed, column, data):
    log = play(race, seed=seed, groups=1)
    log.loc[data.draw(st.integers(0, len(log) - 1)), column] += 1
    with pytest.raises(InputError, match=r"line \d+"):
        prepare(log)


@pytest.mark.parametrize("race", [SMALL, COMMIT, Race(3, 20)])
def test_a_log_of_one_side_passes_and_its_gaps_are_counted(race):
    log = play(race)
    assert missing_turns(prepare(log)) == 0
    assert missing_turns(prepare(log[log["participant"].str.endswith("0")])) > 0


@pytest.mark.parametrize(
    ("row", "change", "message"),
    [
        (4, {"score": 100}, "line 6: score is 100, so the game to 100 was over"),
        (2, {"turn_total": 100}, "line 4: .*reaches the goal"),
        (1, {"turn_total": 1}, "line 3: turn_total is 1"),
        (2, {"turn_total": 12}, "line 4: turn_total rises by 7.*line 3"),
        (1, {"action": "hold"}, "line 4: turn 1 goes on after a hold"),
        (3, {"turn_total": 4}, "line 5: turn 2 starts at turn_total 4"),
        (3, {"rival_1": 12}, "line 5: rival_1 is 12"),
        (4, {"rival_1": 6}, "line 6: rival_1 is 6"),
        (0, {"score": 3}, "line 2: score is 3"),
        (4, {"goal": 50}, "line 6: goal is 50, but in the same game it is 100"),
        (4, {"treatment": "other"}, "line 6: treatment is other"),
        (4, {"action": "commit", "dice": 3}, "line 2: .*commit to dice elsewhere"),
        (2, {"dice": 4}, "line 4: dice is 4, but the action is hold"),
        (2, {"turn_total": 5}, "line 4: .*given twice, here and at .*line 3"),
        (3, {"turn": 0}, "line 5: turn is '0'"),
    ],
)
def test_an_impossible_row_is_named(row, change, message):
    log = table()
    log.loc[row, list(change)] = list(change.values())
    with pytest.raises(InputError, match=message):
        prepare(log)


def commitments(dice, banked):
    return (
        table()
        .iloc[[0, 3]]
        .assign(action="commit", dice=[dice, 1], rival_1=[0, banked], goal=[100, 100])
    )


@pytest.mark.parametrize(("dice", "banked"), [(0, 0), (27, 0), (None, 0), (3, 5), (3, 19)])
def test_impossible_commitments(dice, banked):
    with pytest.raises(InputError, match=r"line 2: dice is|line 3: rival_1"):
        prepare(commitments(dice, banked))


@pytest.mark.parametrize(("dice", "banked"), [(3, 0), (3, 6), (3, 18), (26, 0)])
def test_possible_commitments(dice, banked):
    assert set(prepare(commitments(dice, banked))["method"]) == {"commit"}


def test_a_game_given_twice_in_one_file():
    with pytest.raises(InputError, match=r"line 7: .*given twice, here and at .*line 2"):
        prepare(pd.concat([table(), table()]))


@pytest.mark.parametrize(("players", "message"), [(5, "to the power"), (9, "limit of 8")])
def test_races_past_the_limits(players, message):
    with pytest.raises(TooLargeError, match=message):
        prepare(table().assign(**{f"rival_{k}": 0 for k in range(2, players)}))
