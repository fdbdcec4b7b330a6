from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given

from solver.coins import expected
from solver.coins.rules import US_COINS, CoinGame, without
from tests.solver.coins.brute_force import ROLLS, best_score, score_values, small_coins


def test_the_best_row():
    assert expected.expected_score(US_COINS) == Fraction(18113, 27)


@pytest.mark.parametrize(
    ("free", "cut_offs"),
    [(1, ""), (2, "7/2"), (3, "11/4 17/4"), (4, "7/3 7/2 14/3"), (5, "37/18 109/36 143/36 89/18")],
)
def test_cut_offs(free, cut_offs):
    assert expected.cut_offs(free) == tuple(map(Fraction, cut_offs.split()))


def test_the_first_roll_never_goes_on_the_dime():
    assert [expected.best_coin(US_COINS, roll) for roll in ROLLS] == [1, 1, 5, 25, 100, 100]


@given(small_coins)
def test_brute_force_agrees(coins):
    assert expected.expected_score(coins) == best_score(coins)
    for roll in ROLLS:
        values = score_values(coins, roll)
        assert expected.placement_values(coins, roll) == values
        assert values[expected.best_coin(coins, roll)] == max(values.values())


@pytest.mark.parametrize("coins", [US_COINS, (2, 2, 7), (3,)])
def test_the_distribution_counts_every_sequence_of_rolls(coins):
    scores = Counter()
    for rolls in product(ROLLS, repeat=len(coins)):
        free, score = coins, 0
        for roll in rolls:
            values = score_values(free, roll)
            coin = max(values, key=values.get)
            free, score = without(free, coin), score + roll * coin
        scores[score] += Fraction(1, 6 ** len(coins))
    assert expected.row_distribution(coins) == scores


def test_a_sheet_is_the_sum_of_its_rows():
    row = expected.row_distribution((1, 4))
    totals = [0.0] * 61
    for (a, p), (b, q) in product(row.items(), repeat=2):
        totals[a + b] += float(p * q)
    assert expected.total_distribution(CoinGame((1, 4), rows=2)) == pytest.approx(totals, abs=1e-14)
