"""The coin game solved by trying everything, in fractions, with none of the solver's shortcuts."""

from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

from solver.coins.rules import CoinGame

ROLLS = range(1, 7)

small_coins = st.lists(st.integers(1, 12), min_size=1, max_size=5).map(sorted).map(tuple)
small_games = st.builds(
    CoinGame, st.lists(st.integers(1, 4), min_size=1, max_size=3).map(tuple), st.integers(1, 2)
)


def _rest(free, index):
    return free[:index] + free[index + 1 :]


@cache
def score_values(free, roll):
    return {coin: roll * coin + best_score(_rest(free, i)) for i, coin in enumerate(free)}


def best_score(free):
    return Fraction(sum(max(score_values(free, roll).values()) for roll in ROLLS), 6) if free else 0


@cache
def win_values(game, row, free, rival_free, lead, roll, cards=(False, False)):
    """`cards` says whether the mover, and the rival, maximise the expected score."""
    return {
        coin: 1 - wins(game, row, rival_free, _rest(free, i), -lead - roll * coin, cards[::-1])
        for i, coin in enumerate(free)
    }


@cache
def wins(game, row, free, rival_free, lead, cards=(False, False)):
    if not free:
        if row == game.rows:
            return Fraction((lead > 0) + (lead >= 0), 2)
        row, free, rival_free = row + 1, game.coins, game.coins
    chance = 0
    for roll in ROLLS:
        values = win_values(game, row, free, rival_free, lead, roll, cards)
        guide = score_values(free, roll) if cards[0] else values
        chance += values[max(guide, key=guide.get)] / 6
    return chance
