"""What `jrg coins` finds, as JSON data. Exact values are fractions in text, such as "18113/27"."""

from fractions import Fraction
from math import sqrt
from typing import Any

import numpy as np

from solver.coins import expected
from solver.coins.benchmark import benchmark
from solver.coins.parting import partings
from solver.coins.rules import CoinGame, Position
from solver.coins.to_win import score_maximiser_wins, solve_to_win
from solver.rules import SIDES

PERCENTILES = (5, 25, 50, 75, 95)


def solution(game: CoinGame) -> dict[str, Any]:
    # First, so that a game past the limit is refused at once.
    to_win = _to_win(game) if game.players == 2 else {"first_player_wins": None}
    return {"coins": game.coins, "rows": game.rows, **_by_score(game), **to_win}


def advice(game: CoinGame, position: Position) -> dict[str, Any]:
    game.check(position)
    roll, free = position.roll, position.free
    result = {
        "roll": roll,
        "expected_by_coin": _exact(expected.placement_values(free, roll)),
        "best_for_score": expected.best_coin(free, roll),
    }
    if game.players == 1:
        return result
    to_win = benchmark(game, "win")(position)
    return {
        **result,
        "win_by_coin": dict(sorted(to_win.values.items())),
        "best_to_win": to_win.best,
    }


def _by_score(game: CoinGame) -> dict[str, Any]:
    coins = game.coins
    mean = expected.expected_score(coins)
    row = expected.row_distribution(coins)
    variance = sum(chance * (score - mean) ** 2 for score, chance in row.items())
    # The margin keeps rounding error from moving a percentile that falls exactly on a step.
    cumulative = expected.total_distribution(game).cumsum() + 1e-12
    sizes = range(len(coins), 1, -1)
    return {
        "expected": str(mean),
        "expected_at_random": str(Fraction(sum(expected.FACES), SIDES) * sum(coins)),
        "cut_offs": {size: list(map(str, expected.cut_offs(size))) for size in sizes},
        "card": {
            size: [expected.best_rank(size, roll) + 1 for roll in expected.FACES] for size in sizes
        },
        "first_roll": {
            roll: _exact(expected.placement_values(coins, roll)) for roll in expected.FACES
        },
        "row_distribution": _exact(row),
        "total": {
            "mean": float(mean * game.rows),
            "sd": sqrt(variance * game.rows),
            "percentiles": {p: int(np.searchsorted(cumulative, p / 100)) for p in PERCENTILES},
        },
    }


def _to_win(game: CoinGame) -> dict[str, Any]:
    solved = solve_to_win(game)
    return {
        "first_player_wins": solved.first_player_wins,
        "score_maximiser_wins": [score_maximiser_wins(game, seat) for seat in range(2)],
        "partings": [
            {
                **parting._asdict(),
                "costliest": parting.costliest
                and {**parting.costliest._asdict(), **advice(game, parting.costliest)},
            }
            for parting in partings(solved)
        ],
    }


def _exact(values: dict[int, Fraction]) -> dict[int, str]:
    return {key: str(value) for key, value in values.items()}
