"""Coin logs for tests, played by simulated subjects."""

from random import Random

import pandas as pd

from jrg.games.coins.analysis.codebook import describe_position
from solver.coins.rules import CoinGame, joined
from solver.coins.strategies import computer_player
from solver.rules import CHANCE
from tests.solver.playthrough import play


def simulated_log(game: CoinGame, player_in, groups=4, games=2, seed=0, **columns):
    """`player_in(game number)` gives the strategy that everyone follows in that game."""
    chance, rows = Random(seed), []
    name = columns.get("treatment", "t")
    for group in range(groups):
        for number in range(1, games + 1):
            for state, seat, _, after in play(game, chance, player_in(number)):
                if seat != CHANCE:
                    who = {
                        "participant": f"{name}{group}-{seat}",
                        "game": f"{name}{group}-{number}",
                    }
                    coin = game.coins[after.placements[-1].column]
                    rows.append({**who, **describe_position(game, state), "coin": coin})
    settings = {"coins": joined(game.coins), "rows": game.rows, "players": game.players}
    return pd.DataFrame(rows).assign(**settings, actor="simulated", **columns)


def noisy(game, lapses=0.3):
    best, random = (computer_player(strategy, game) for strategy in ("score", "random"))

    def player(state, seat, chance):
        return (random if chance.random() < lapses else best)(state, seat, chance)

    return lambda number: player
