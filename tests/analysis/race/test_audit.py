import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.race.audit import missing_turns, prepare
from analysis.race.log import by_race, points_rolled
from solver import Race
from solver.errors import IllegalMoveError, InputError, TooLargeError
from solver.race.rules import METHODS, USUAL_DIE
from solver.rules import CHANCE
from tests.analysis.race.played import COMMIT, SMALL, play, table

DICE = st.lists(st.integers(1, 9), min_size=2, max_size=6).flatmap(
    lambda scores: st.permutations([0, *scores]).map(tuple)
)
RACES = st.builds(
    Race,
    st.integers(2, 5),
    st.integers(8, 30),
    st.sampled_from(METHODS),
    st.just(4),
    st.just(USUAL_DIE) | DICE,
)
PLAN = Race(goal=30, method="plan")


def the_rules_allow(race, log):
    """Plays one game's rows through the rules' own state machine."""
    state = race.start()
    try:
        for row in log.to_dict("records"):
            rivals = (row[f"rival_{k}"] for k in range(1, race.players))
            if (state.from_mover, state.turn_total) != ((row["score"], *rivals), row["turn_total"]):
                return False
            faces = list(map(int, row["faces"].split()))
            move = race.turns.move(row[race.turns.column]) if race.turns.lottery else row["action"]
            if race.method != "plan":
                state = race.apply(state, state.mover, move, faces)
                continue
            state = race.apply(state, state.mover, move)
            for face in faces:
                state = race.apply(state, CHANCE, "roll", [face])
    except IllegalMoveError:
        return False
    return True


@settings(max_examples=15)
@given(RACES, st.integers(0, 99), st.integers(1, 60), st.booleans())
def test_whatever_the_rules_allow_passes_however_early_it_stops(race, seed, moves, faces):
    log = play(race, seed=seed, groups=1, max_dice=4).head(moves).sample(frac=1, random_state=0)
    audited = prepare(log if faces else log.drop(columns="faces"))
    assert len(audited) == len(log)
    assert [(found.method, found.die) for found, _ in by_race(audited)] == [(race.method, race.die)]


@settings(max_examples=60)
@given(RACES, st.integers(0, 99), st.sampled_from([-2, -1, 1, 3]), st.data())
def test_the_audit_and_the_rules_agree_on_a_changed_number(race, seed, change, data):
    log = play(race, seed=seed, groups=1, games=1, max_dice=4)
    column = data.draw(st.sampled_from(log.filter(regex="score|rival|total|plan").columns.tolist()))
    log.loc[
        data.draw(st.integers(0, len(log) - 1 - (column == "plan" and len(log) > 1))), column
    ] += change
    if the_rules_allow(race, log):
        prepare(log)
    else:
        with pytest.raises(InputError, match=r"line \d+"):
            prepare(log)


@pytest.mark.parametrize("race", [SMALL, COMMIT, PLAN, Race(3, 20)])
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
        (
            4,
            {"action": "commit", "dice": 3},
            "line 2: the action is roll, but the method .* is commit",
        ),
        (2, {"dice": 4}, "line 4: dice is 4, but the action is hold"),
        (2, {"turn_total": 5}, "line 4: .*given twice, here and at .*line 3"),
        (0, {"method": "plan"}, "line 2: the action is roll, but the method .* is plan"),
        (2, {"next_face": 7}, "line 4: next_face is 7, but the faces run from 1 to 6"),
        (1, {"die": "0 5 6"}, "line 3: die is 0 5 6, but in the same game"),
        (1, {"die": "1 2 3"}, "line 3: The die 1,2,3 can never bust"),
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


@pytest.mark.parametrize(
    ("plan", "faces", "banked", "message"),
    [
        (10, "6 4", 10, None),
        (10, "", 15, None),
        (10, "6 1", 0, None),
        (10, "", 16, "line 3: rival_1 is 16"),
        (10, "", 9, "line 3: rival_1 is 9"),
        (10, "6 3", 9, "line 2: the faces 6 3 do not stop at the plan of 10"),
        (10, "6 4 2", 12, "line 2: the faces 6 4 2 do not stop"),
        (None, "6 4", 10, "line 2: a turn by plan needs a plan"),
    ],
)
def test_plans(plan, faces, banked, message):
    log = commitments(None, banked).assign(action="plan", dice=None, plan=[plan, 20])
    log["faces"] = [faces, "3"]
    if message is None:
        assert set(prepare(log)["method"]) == {"plan"}
    else:
        with pytest.raises(InputError, match=message):
            prepare(log)


def test_a_stated_plan_does_not_bind_and_cannot_change_within_a_turn():
    assert set(prepare(table().assign(plan=[20, 20, 20, 8, 9]))["method"]) == {"free-roll"}
    with pytest.raises(InputError, match="line 4: plan is 11, but this turn began with 20"):
        prepare(table().assign(plan=[20, 20, 11, 8, 9]))


def test_a_stated_method_holds_where_the_actions_cannot_tell():
    log = prepare(table().head(1).assign(action="forfeit", method="commit", treatment=""))
    assert log.loc[0, ["method", "treatment"]].tolist() == ["commit", "commit, 2 players to 100"]


def test_a_face_is_a_place_on_the_die():
    log = prepare(commitments(2, 17).assign(die="[7, 0, 10]", faces=["1 3", "2"]))
    assert points_rolled(log).tolist() == [17, 0] and set(log["die"]) == {"7 0 10"}


def test_an_older_log_keeps_its_own_columns_of_the_new_names():
    log = prepare(table().assign(die=[5, 6, None, 1, 1], part="B", plan="yes", method="hot"))
    assert log.loc[0, ["own_die", "own_part", "own_plan"]].tolist() == [5, "B", "yes"]
    assert log.loc[0, ["die", "part", "method"]].tolist() == ["0 2 3 4 5 6", 1, "free-roll"]
