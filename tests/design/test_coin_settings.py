from decimal import Decimal
from random import Random

import pytest

from design import Design, load_design
from design.pay import game_line
from solver.coins.rules import US_COINS, CoinState, Placement, Position
from solver.errors import InputError
from tests.solver.playthrough import play


def treatment(**settings):
    return Design.from_config({"game": "coins", **settings}).treatments[0]


def test_only_the_teaching_preset_teaches():
    names = ["coins", "coins_alone", "coins_against_computer", "coins_teaching"]
    assert [load_design(n).treatments[0].game.teaching for n in names] == [False] * 3 + [True]


def test_teaching_is_never_pooled_with_an_experiment():
    assert treatment(players=1).label == "US coins, 5 rows, alone"
    assert treatment(players=1, teaching=True).label == "US coins, 5 rows, alone, teaching"


def test_teaching_solves_the_practice_game_before_anyone_waits(monkeypatch):
    game = treatment(teaching=True, rows=2).game
    game.prepare()
    monkeypatch.delattr("jrg.games.coins.settings.benchmark")
    assert game.for_practice().benchmark(Position(6, US_COINS, US_COINS)).best == 100


def test_coins_may_be_a_list_or_text():
    assert treatment(coins=[10, 1]).game.rules == treatment(coins="1, 10").game.rules


def test_a_design_survives_being_stored():
    design = load_design("coins_teaching", changes={"coins": [7, 2, 2]})
    assert design.to_config()["treatments"].popitem()[1]["coins"] == "2+2+7"
    assert Design.from_config(design.to_config()) == design


def test_pay_by_the_score():
    alone = treatment(players=1, coins=[1, 100], rows=1, point_value="0.01")
    sheet = CoinState((Placement(2, 0), Placement(5, 1)))
    assert game_line(alone, 1, sheet, 0).amount == Decimal("5.02")


def test_a_tie_splits_the_prize():
    pair = treatment(coins=[1, 100], rows=1, prize="3.00")
    sheets = CoinState((Placement(2, 0), Placement(2, 0), Placement(5, 1), Placement(5, 1)))
    assert game_line(pair, 1, sheets, 1).amount == Decimal("1.50")


@pytest.mark.parametrize("pay", ["win", "score"])
def test_the_default_computer_follows_the_pay(pay):
    game = treatment(pay=pay, rows=1).game
    other = "score" if pay == "win" else "win"

    def games(strategy):
        return [list(play(game.rules, Random(seed), game.computer(strategy))) for seed in range(5)]

    assert games("best") == games(pay) != games(other)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"players": 1, "pay": "win"}, "nobody to beat"),
        ({"coins": "1,dime"}, "dime"),
        ({"coins": [5]}, "at least 2"),
        ({"coins": [0, 5]}, "A coin must be"),
        ({"coins": list(range(1, 11))}, "limit"),
        ({"coins": list(range(1, 11)), "pay": "score", "computer": "win"}, "limit"),
        ({"computer": "scor"}, "Did you mean 'score'"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(InputError, match=cause):
        treatment(**settings)
