import json
from fractions import Fraction

import pytest

from solver.errors import InputError
from tests.support.commands import invoke

BEHIND = "--rows 1 --roll 5 --free 1,5,10,100 --rival-free 1,5,10 --lead -550"


def coins(arguments):
    return invoke("coins", *arguments.split())


def test_the_solution():
    result = json.loads(coins("--rows 1 --json"))
    assert result["expected"] == "18113/27"
    assert result["first_player_wins"] == pytest.approx(0.4924756776, abs=5e-11)
    assert result["card"]["5"] == [1, 1, 2, 4, 5, 5]
    row = {int(cents): Fraction(chance) for cents, chance in result["row_distribution"].items()}
    assert sum(cents * chance for cents, chance in row.items()) == Fraction(18113, 27)


def test_percentiles_of_one_die():
    result = json.loads(coins("--coins 1 --rows 1 --json"))
    assert result["total"]["percentiles"] == {"5": 1, "25": 2, "50": 3, "75": 5, "95": 6}


def test_the_card_in_words():
    lines = [line.split() for line in coins("--rows 1").splitlines()]
    assert ["5", "lowest", "lowest", "2nd", "4th", "highest", "highest"] in lines


def test_a_game_too_large_to_win_still_has_a_best_score():
    result = json.loads(coins("--coins 1,2,5,10,20,50,100,200 --players 1 --json"))
    assert result["first_player_wins"] is None
    assert len(result["cut_offs"]["8"]) == 7


def test_advice_for_both_aims():
    assert "most money, put the 5 on the dollar.\nTo win, put it on the dime." in coins(BEHIND)


def test_advice_without_the_rivals_sheet_is_about_money_alone():
    result = json.loads(coins("--roll 3 --free 10,1 --json"))
    assert result == {"roll": 3, "expected_by_coin": {"1": "38", "10": "67/2"}, "best_for_score": 1}


def test_advice_on_the_last_move():
    result = json.loads(coins("--rows 1 --roll 2 --free 5 --rival-free none --lead -10 --json"))
    assert result["win_by_coin"] == {"5": 0.5}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--free 1,5", "--roll"),
        ("--roll 0", "roll must be"),
        ("--roll 1 --row 0", "row must be"),
        ("--roll 2 --free 1,5 --lead 5", "--rival-free"),
        ("--roll 2 --players 1 --lead 5", "two players"),
        ("--coins 5,10 --roll 2 --row 2 --lead 3", "multiple of 5"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(InputError, match=cause):
        coins(arguments)
