import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from analysis.games import Options
from analysis.logs.moves import is_counted
from analysis.race import expected, play
from analysis.race.audit import prepare
from analysis.race.log import exclusions
from analysis.race.results import Results
from analysis.race.scoring import score
from solver import Race, solve
from tests.analysis.race import played

OTHER_DIE = (0, 0, 1, 3, 8)
RACES = [
    Race(2, 60),
    Race(3, 20, die=OTHER_DIE),
    Race(2, 30, "commit"),
    Race(2, 60, "plan"),
    Race(2, 25, die=OTHER_DIE),
    Race(2, 25, "commit", die=OTHER_DIE),
    Race(2, 25, "plan", die=OTHER_DIE),
]


def measured(frame, keep_interrupted=False):
    log = prepare(frame)
    decisions = score(log).assign(excluded=exclusions(log))
    decisions["counted"] = is_counted(decisions["excluded"], keep_interrupted) & decisions["choice"]
    return Results(decisions, Options(None, keep_interrupted))


def measures(frame):
    (found,) = measured(frame).measures.values()
    return found


@pytest.mark.parametrize("race", RACES, ids=str)
def test_equilibrium_players_do_what_the_equilibrium_is_said_to_do(race):
    found = measures(played.play(race, "equilibrium", groups=30, games=8))
    assert set(play.LABELS) - set(found) == ({"hold_rate"} if race.turns.lottery else set())
    for name, measure in found.items():
        gap = measure.excess.estimate()
        assert abs(gap.estimate) <= 3.5 * gap.std_error + 1e-9, name


def test_a_game_s_length_is_that_of_a_race_worked_by_hand():
    # To 1, the first die that scores wins.
    assert expected.turns_per_game(Race(2, 1)) == pytest.approx(6 / 5, abs=1e-3)
    # To 2, with one die a turn that scores 1 half of the time.
    race = Race(2, 2, "commit", max_dice=1, die=(0, 1))
    heads = np.random.default_rng(0).random((200_000, 30, 2)) < 0.5
    lengths = (heads.cumsum(axis=1) == 2).reshape(len(heads), -1).argmax(axis=1) + 1
    assert expected.turns_per_game(race) == pytest.approx(lengths.mean(), abs=0.02)


def test_an_option_s_dice():
    four = (0, 4, 4)
    dice, up_to_goal = expected.option_dice(Race(2, 30, "commit", die=four))
    assert (dice[5 - 1, 9], up_to_goal[5 - 1, 9], up_to_goal[5 - 1, 30]) == (5, 3, 5)
    dice, _ = expected.option_dice(Race(2, 30, "plan", die=four))
    assert (dice[17 - 1, 30], dice[17 - 1, 8]) == (5, 2)
    assert expected.option_dice(Race(2, 30, "plan"))[0][3 - 1, 30] == pytest.approx(1 + 1 / 5)


def test_busts_do_not_shorten_dice_a_turn():
    """With equal faces, holding at 20 is throwing five dice, or as many as reach the goal."""
    log = played.play(Race(2, 60, die=(0, 4, 4, 4)), "hold at 20", groups=6, games=10)
    turns = log.drop_duplicates(["game", "turn"])
    assert (turns["score"] % 20 == 0).all()
    assert (log["action"] == "roll").sum() / len(turns) < 3.5
    assert measures(log)[play.DICE].observed.value == pytest.approx(5)


def test_dice_a_turn_are_kaplan_and_meier_s_with_the_jackknife_s_error():
    turns = measured(played.play(Race(2, 40), "hold at 14", groups=5, games=4)).turns

    def by_library(rows):
        curve = SurvfuncRight(rows["rolls"] - 1 + rows["stopped"], rows["stopped"])
        return np.diff(curve.surv_times, prepend=0) @ np.append(1, curve.surv_prob[:-1])

    found = play.mean_dice(turns)
    assert found.value == pytest.approx(by_library(turns))
    for cluster, change in found.changes.items():
        assert found.value + change == pytest.approx(by_library(turns[turns["cluster"] != cluster]))


def test_the_measures_of_a_few_turns_counted_by_hand():
    log = played.table().assign(faces=["5", "6", "", "1", "4"])
    found = {name: each.observed.value for name, each in measures(log).items()}
    # One turn held at 11 after two dice, one bust at once, and one is still under way.
    counted = {"total_at_hold": 11, "hold_rate": 1 / 2, "bust_rate": 1 / 2, "points_per_turn": 5.5}
    assert found == {play.DICE: 2, play.DICE_UP_TO_GOAL: 2, **counted}


@pytest.mark.parametrize("race", RACES[:4], ids=str)
def test_a_log_without_faces_gives_the_same_measures(race):
    log = played.play(race, "hold at 12", groups=3, games=3)
    whole, bare = (
        {name: each.observed.value for name, each in measures(frame).items()}
        for frame in (log, log.drop(columns="faces"))
    )
    assert bare == pytest.approx(whole)


def test_wins_by_seat_count_finished_games_only():
    log = played.play(Race(3, 20), games=10)
    cut = log[(log["game"] != "g0-0") | (log.index == 0)]
    winners = (cut.drop_duplicates("game", keep="last")["turn"][1:] - 1) % 3
    wins = [measures(cut)[f"wins_by_seat_{seat}"] for seat in (1, 2, 3)]
    assert [each.observed.value for each in wins] == pytest.approx(np.bincount(winners) / 19)
    assert [each.equilibrium.value for each in wins] == pytest.approx(solve(Race(3, 20)).start)


def test_a_hold_by_the_clock_is_not_the_subject_s():
    log = played.table().assign(actor=["human", "human", "timeout", "human", "human"])
    turn = measured(log, keep_interrupted=True).turns.iloc[0]
    assert (turn["rolls"], turn["stopped"]) == (2, 0) and pd.isna(turn["points"])


def test_the_tests_take_each_group_s_own_mean():
    turns = measured(played.play(played.COMMIT, groups=4)).turns
    own = turns.groupby("cluster")["dice"].mean()
    assert play.mean_dice(turns).by_cluster().to_dict() == pytest.approx(own.to_dict())
