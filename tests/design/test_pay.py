from decimal import Decimal
from random import Random

import pytest

from design import load_design, pay
from design.outcome import Outcome


def design(**changes):
    return load_design("two_players", changes=changes)


def test_ten_dimes_are_exactly_a_dollar():
    won = [pay.Line("won", design(prize="0.10").treatments[0].prize, n) for n in range(1, 11)]
    lines = pay.earnings(design(show_up_fee=0), Outcome.COMPLETED, won, frozenset(range(1, 11)))
    assert str(pay.total(lines)) == "1.00"


def test_only_drawn_games_pay():
    drawn = pay.drawn_games(some := design(paid_games=3), some.treatments, Random(1))
    won = [pay.Line("won", Decimal(1), game) for game in range(1, 11)]
    lines = pay.earnings(design(), Outcome.COMPLETED, won, drawn)
    assert len(drawn) == 3
    assert {line.game for line in lines if line.reason == "won"} == drawn
    assert pay.total(lines) == 8


@pytest.mark.parametrize(("seconds", "amount"), [(1, "0.01"), (90, "0.15"), (9999, "1.00")])
def test_waiting_is_paid_by_the_second_up_to_the_cap(seconds, amount):
    waiting = design(waiting_pay="0.10", lobby_seconds=600)
    lines = pay.earnings(waiting, Outcome.NO_PARTNER, seconds_waited=seconds)
    assert lines[-1].amount == Decimal(amount)


@pytest.mark.parametrize("outcome", [Outcome.DECLINED, Outcome.FAILED_QUIZ])
def test_those_who_stop_early_are_paid_in_the_lab_but_not_online(outcome):
    assert pay.total(pay.earnings(design(), outcome)) == 5
    assert pay.earnings(design(platform="prolific"), outcome) == ()


@pytest.mark.parametrize(
    ("round_to", "shown"),
    [
        ("1", ["1000", "2", "0", "1"]),
        ("10", ["1000", "2", "0", "1", "7"]),
        ("0.05", ["1000.00", "1.34", "0.50", "0.50", "0.01"]),
    ],
)
def test_a_total_is_rounded_up_once_and_its_lines_add_up(round_to, shown):
    yen = design(show_up_fee=1000, waiting_pay=20, round_to=round_to)
    ties = [pay.Line("tied", Decimal("0.50"), game) for game in (1, 2)]
    lines = pay.earnings(yen, Outcome.COMPLETED, ties, frozenset({1, 2}), seconds_waited=4)
    assert [yen.written(line.amount) for line in lines] == shown
