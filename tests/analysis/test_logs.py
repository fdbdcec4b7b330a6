"""Who is who, who is independent, and which moves count."""

import pandas as pd
import pytest

from analysis import read_log
from analysis.race.log import counted, exclusions, normalise
from solver import Race
from solver.errors import InputError
from tests.analysis.race.played import play, saved, table


def files(tmp_path, *frames):
    return [
        saved(frame, tmp_path / f"{name}.csv") for name, frame in zip("ab", frames, strict=False)
    ]


def test_two_files_with_the_same_labels_hold_different_people(tmp_path):
    log = read_log(*files(tmp_path, play(seed=1, cluster="1"), play(seed=2, cluster="1")))
    assert [log[name].nunique() for name in ("participant", "game", "cluster")] == [8, 8, 2]


def test_sessions_scope_labels_within_a_file():
    log = normalise(pd.concat([play(seed=1, session="A"), play(seed=2, session="B")]))
    assert [log[name].nunique() for name in ("participant", "game", "cluster")] == [8, 8, 4]
    pd.testing.assert_frame_equal(normalise(log), log)


def test_one_session_may_be_split_over_files(tmp_path):
    log = play(session="A")
    first = log["game"].str.endswith("0")
    assert read_log(*files(tmp_path, log[first], log[~first]))["participant"].nunique() == 4


@pytest.mark.parametrize("session", ["", "A"])
def test_a_game_in_two_files_is_named(tmp_path, session):
    log = play(strategy="hold at 5", session=session)
    again = pd.concat([play(seed=5, name="x"), log[log["game"] == "g1-1"].head(13)])
    with pytest.raises(InputError, match=r"b.csv, line \d+: .*twice, .*a.csv, line"):
        read_log(*files(tmp_path, log, again))


def test_a_copy_of_a_short_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv, line 6: the same game is .*b\.csv, line 6"):
        read_log(*files(tmp_path, table(), table()))


def test_games_that_begin_alike_and_then_part_are_two(tmp_path):
    one = play(Race(goal=100), "hold at 20", groups=1, games=1)
    other = one.loc[: one.query("index > 12 and action == 'hold'").index[0]].copy()
    other.loc[other.index[-1], "action"] = "roll"
    assert read_log(*files(tmp_path, one, other))["game"].nunique() == 2


def test_the_same_file_twice(tmp_path):
    with pytest.raises(InputError, match="given twice"):
        read_log(*files(tmp_path, table()) * 2)


def opening_moves(*games):
    rows = [
        (who, f"g{game}", 30, turn, 0, 0, 0, "roll", "computer" if who == "bot" else "human")
        for game, players in enumerate(games)
        for turn, who in enumerate(players, 1)
    ]
    names = ["participant", "game", "goal", "turn", "score", "rival_1", "turn_total", "action"]
    return pd.DataFrame(rows, columns=[*names, "actor"])


def test_clusters_are_the_people_linked_by_play_and_a_computer_links_nobody():
    log = normalise(opening_moves("ab", "bc", "de", ["f", "bot"], ["g", "bot"]))
    people = log[log["actor"] == "human"].groupby("cluster")["participant"].unique()
    assert sorted(map("".join, people)) == ["abc", "de", "f", "g"]
    assert len(counted(log)) == 8


def test_a_person_in_two_clusters_is_refused():
    with pytest.raises(InputError, match="line 4: participant 'b' is in a second cluster"):
        normalise(opening_moves("ab", "bc").assign(cluster=list("1122")))


def test_the_default_treatment_describes_the_race():
    log = normalise(table().drop(columns="treatment"))
    assert set(log["treatment"]) == {"free-roll, 2 players to 100"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"actor": "timeout"}, "clock"),
        ({"action": "forfeit"}, "clock"),
        ({"actor": "computer"}, "computer"),
        ({"actor": "computer", "participant": "bot"}, "computer"),
        ({"participant": "z"}, "interrupted"),
        ({"actor": "computer", "stand_in": 1}, "computer"),
    ],
)
def test_a_clock_or_a_stand_in_takes_its_game_out(change, reason):
    frame = opening_moves("abab", "cd").assign(stand_in=0)
    frame.loc[3, list(change)] = list(change.values())
    log = normalise(frame)
    assert list(exclusions(log)) == [*["interrupted"] * 3, reason, "", ""]
    assert len(counted(log, keep_interrupted=True)) == 5 + (reason == "interrupted")


def test_a_stand_in_is_known_in_later_games_too():
    frame = opening_moves("ab", "ab").assign(actor=["human"] * 3 + ["computer"])
    assert list(exclusions(normalise(frame))) == ["", "", "interrupted", "computer"]


def test_practice_is_neither_counted_nor_numbered():
    log = normalise(opening_moves(*["ab"] * 11).assign(practice=[1, 1] + [0] * 20))
    assert list(counted(log)["game_number"][::2]) == list(range(1, 11))


def test_the_table_of_participants_brings_covariates(tmp_path):
    people = pd.DataFrame({"participant": ["s0", "s1"], "outcome": "completed", "Age": [20, 31]})
    assert list(read_log(*files(tmp_path, table(), people))["Age"]) == [20, 20, 20, 31, 20]
    with pytest.raises(InputError, match="line 4: participant 's0' is listed twice"):
        read_log(*files(tmp_path, table(), pd.concat([people, people])))
