"""The placements that maximise the expected score, in exact fractions.

Rows are independent, so one row is solved. With k coins free, let w(k, i) be the roll that the i-th
lowest can expect. The row is then worth the sum of w(k, i) times the coins, so a roll belongs at
its own rank among the k - 1 numbers w(k - 1, .): they are the cut-offs, whatever the coins are
worth. The i-th coin gets the roll if it falls between two cut-offs, and else the nearer of them:

    w(k, i) = E[ clamp(roll, w(k - 1, i - 1), w(k - 1, i)) ]
"""

from bisect import bisect_left
from collections import defaultdict
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from solver.coins.rules import CoinGame, Coins, without
from solver.rules import SIDES

FACES = range(1, SIDES + 1)


@cache
def expected_rolls(free: int) -> tuple[Fraction, ...]:
    """The roll that each of this many free coins can expect, from the lowest coin up."""
    if not free:
        return ()
    edges = (Fraction(1), *expected_rolls(free - 1), Fraction(SIDES))
    return tuple(
        Fraction(sum(min(max(low, Fraction(roll)), high) for roll in FACES), SIDES)
        for low, high in pairwise(edges)
    )


def cut_offs(free: int) -> tuple[Fraction, ...]:
    """A roll goes on the lowest coin up to the first cut-off, on the next up to the second, ..."""
    return expected_rolls(free - 1)


@cache
def best_rank(free: int, roll: int) -> int:
    """Which of this many free coins takes the roll, counting from the lowest at 0."""
    return bisect_left(cut_offs(free), roll)


def best_coin(free: Coins, roll: int) -> int:
    return free[best_rank(len(free), roll)]


@lru_cache(maxsize=4096)
def expected_score(free: Coins) -> Fraction:
    """The cents that these free coins can expect, before the roll."""
    rolls = expected_rolls(len(free))
    return sum((roll * coin for roll, coin in zip(rolls, free, strict=True)), Fraction(0))


def placement_values(free: Coins, roll: int) -> dict[int, Fraction]:
    """For each coin, the cents expected from this roll on it and the best rest of the row."""
    return {coin: roll * coin + expected_score(without(free, coin)) for coin in free}


def row_distribution(coins: Coins) -> dict[int, Fraction]:
    """The chance of each score of a row, in cents, under the best placements."""
    sequences = SIDES ** len(coins)
    counts = _row_counts(coins)
    return {int(score): Fraction(int(counts[score]), sequences) for score in counts.nonzero()[0]}


def total_distribution(game: CoinGame) -> NDArray[np.float64]:
    """The chance of each total of a sheet, indexed by cents, to within about 1e-16."""
    row = _row_counts(game.coins) / SIDES ** len(game.coins)
    totals = (len(row) - 1) * game.rows + 1
    chances: NDArray[np.float64] = np.fft.irfft(np.fft.rfft(row, totals) ** game.rows, totals)
    return chances.clip(min=0)


def _row_counts(coins: Coins) -> NDArray[np.int64]:
    """How many of the sequences of rolls give each score."""
    scores = SIDES * sum(coins) + 1
    counts: dict[Coins, NDArray[np.int64]] = {coins: (np.arange(scores) == 0).astype(np.int64)}
    for _ in coins:
        before, counts = counts, defaultdict(lambda: np.zeros(scores, np.int64))
        for free, ways in before.items():
            for roll in FACES:
                coin = best_coin(free, roll)
                counts[without(free, coin)][roll * coin :] += ways[: -roll * coin]
    return counts[()]
