from io import StringIO

import pandas as pd
import pytest

from analysis import read_log
from jrg.games.coins.analysis.log import prepare
from solver.errors import InputError, TooLargeError

GAME = """participant,game,coins,rows,players,turn,roll,coin
ann,g,1+10,1,2,1,5,1
bob,g,1+10,1,2,2,2,1
ann,g,1+10,1,2,3,6,10
bob,g,1+10,1,2,4,1,10
"""


def table(text=GAME):
    return pd.read_csv(StringIO(text), dtype=str)


def test_positions_are_rebuilt_from_the_moves():
    log = prepare(table())
    assert log["free"].tolist() == ["1+10", "1+10", "10", "10"]
    assert log["rival_free"].tolist() == ["1+10", "10", "10", ""]
    assert log["score"].tolist() == [0, 0, 5, 2]
    assert log["rival_score"].tolist() == [0, 5, 2, 65]
    assert set(log["treatment"]) == {"coins 1+10, 1 row, paid for winning"}


def test_a_file_as_people_save_it(tmp_path):
    header, *rows = GAME.replace(",", ";").replace("1+10", "10, 1").splitlines()
    (tmp_path / "log.csv").write_text("\n".join(["Class 2", header.upper(), "", *rows[::-1]]))
    columns = ["participant", "coins", "turn", "score", "treatment"]
    assert read_log(tmp_path / "log.csv")[columns].equals(prepare(table())[columns])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3,6,10", "3,6,1", "line 4: in game 'g', the coin 1 is not among the free ones, 10"),
        ("bob,g,1+10,1,2,2,2,1\n", "", "line 3: in game 'g', turn 2 is missing"),
        (",4,1,10", ",3,1,10", "turn 3 is given twice"),
        (",4,1,10", ",5,1,10", "line 5: .* there is no turn 5"),
        (",2,2,1", ",2,7,1", "line 3: roll is '7'"),
        ("bob,g,1+10,1,2,4", "bob,g,1+10,2,2,4", "line 5: rows is 2, but in the same game"),
        ("1+10", "1+dime", "line 2: A coin is a whole number"),
        ("ann,g,1+10,1,2,3", "bob,g,1+10,1,2,3", "'bob' moves in both seats"),
    ],
)
def test_an_impossible_row_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        prepare(table(GAME.replace(old, new)))


def test_a_score_that_the_moves_contradict():
    with pytest.raises(InputError, match=r"line 5: score is 20, but .* make it 2\."):
        prepare(table().assign(score=[0, 0, 5, 20]))


def test_a_treatment_has_one_pay_rule():
    both = pd.concat([table().assign(pay="win"), table().assign(pay="score", game="h")])
    with pytest.raises(InputError, match="in the same treatment"):
        prepare(both.assign(treatment="A"))


def test_a_game_too_large_to_score_is_refused_before_solving():
    with pytest.raises(TooLargeError, match="line 2"):
        prepare(table(GAME.replace("1+10", "1+2+3+4+5+6+7+8+9+10")))
