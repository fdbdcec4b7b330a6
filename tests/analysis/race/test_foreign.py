"""Other labs' forms of a log give back the moves that were played."""

import pandas as pd
import pytest

from analysis.race.audit import prepare
from analysis.race.foreign import restoration_warnings
from solver import Race
from solver.errors import InputError
from tests.analysis.race.played import play, table

RACES = [Race(goal=40), Race(3, 30), Race(goal=40, die=(3, 0, 7, 0, 1))]
MOVE = ["participant", "game", "turn", "score", "rival_1", "turn_total", "action"]
TURN = ["game", "turn"]


def played(race, **settings):
    return play(race, **{"strategy": "hold at 14", "games": 3, **settings})


def with_winning_holds(race, log):
    last = log.drop_duplicates("game", keep="last")
    points = [race.points([int(face)]) for face in last["faces"]]
    holds = last.assign(turn_total=last["turn_total"] + points, action="hold", faces="")
    return pd.concat([log, holds]).sort_index(kind="stable").reset_index(drop=True)


def by_turn(log):
    thrown = log.groupby(TURN)["faces"].transform(" ".join).str.strip()
    turns = log.assign(faces=thrown, dice=thrown.str.split().str.len())
    return turns.drop_duplicates(TURN, keep="last").replace({"action": {"roll": "bust"}})


def same(one, other, columns=MOVE):
    pd.testing.assert_frame_equal(one[columns], other[columns])


@pytest.mark.parametrize("race", RACES)
def test_holds_at_the_goal_go_and_leave_the_winning_face(race):
    log = played(race)
    found = prepare(with_winning_holds(race, log).drop(columns="faces"))
    same(found, prepare(log))
    same(*(each.drop_duplicates("game", keep="last") for each in (found, prepare(log))), ["faces"])


@pytest.mark.parametrize("race", RACES)
def test_opening_rolls_and_the_turns_that_bust_at_once_come_back(race):
    log = played(race)
    choices = with_winning_holds(race, log).query("turn_total > 0").drop(columns="faces")
    found = prepare(choices)
    same(found, prepare(log))
    assert ((found["restored"] == "deduced") == (found["turn_total"] == 0)).all()
    assert "were added" in next(restoration_warnings(found))
    pd.testing.assert_frame_equal(prepare(found), found, check_like=True)


def test_no_turn_is_invented_for_a_side_that_is_not_logged():
    log = played(RACES[0]).query("turn_total > 0 and participant.str.endswith('0')")
    assert len(prepare(log).drop_duplicates(TURN)) == len(log.drop_duplicates(TURN))


@pytest.mark.parametrize("race", RACES)
def test_a_row_for_each_turn_with_its_faces_gives_every_move(race):
    log = played(race)
    for form in (log, with_winning_holds(race, log)):
        same(prepare(by_turn(form)), prepare(log), [*MOVE, "faces"])


@pytest.mark.parametrize("race", RACES)
@pytest.mark.parametrize("unknown", [["faces"], ["faces", "dice"]])
def test_without_faces_each_turn_ends_as_logged_and_the_draws_are_marked(race, unknown):
    log = played(race)
    turns = by_turn(log).drop(columns=unknown)
    found, whole = prepare(turns), prepare(log)
    ends = (each.drop_duplicates(TURN, keep="last") for each in (found, whole))
    same(*(each.reset_index() for each in ends))
    assert (found["restored"] == "").sum() == len(turns)
    assert "dice" in unknown or len(found) == len(whole)
    assert "drawn at random" in list(restoration_warnings(found))[-1]
    same(prepare(turns.assign(game="x" + turns["game"])), found, ["turn_total"])


def test_the_drawn_total_before_a_hold_is_right_on_average():
    log = play(Race(goal=300), "hold at 20", groups=4, games=5)

    def before_holds(log):
        return log["turn_total"].shift()[log["action"] == "hold"].mean()

    found = prepare(by_turn(log).drop(columns=["faces", "dice"]))
    assert before_holds(found) == pytest.approx(before_holds(log), abs=0.2)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"faces": "5 5"}, "the faces 5 5 cannot end in a hold at 11"),
        ({"faces": "5 1 6"}, "the faces 5 1 6 cannot end"),
        ({"faces": "4 7"}, "run from 1 to 6"),
        ({"dice": 1}, "the 1 dice cannot"),
        ({"dice": 6}, "the 6 dice cannot"),
        ({"turn_total": 1}, "any dice cannot"),
        ({"turn_total": 0, "dice": 2}, "the 2 dice cannot"),
    ],
)
def test_an_impossible_turn_is_named(cells, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        prepare(table().iloc[[2]].assign(**cells))


@pytest.mark.parametrize("totals", [[0, 5, 12], [0, 10, 12]])
def test_a_hold_at_the_goal_must_follow_from_one_die(totals):
    with pytest.raises(InputError, match="reaches the goal"):
        prepare(table().head(3).assign(goal=10, turn_total=totals))
