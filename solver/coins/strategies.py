"""Computer players: "win" plays to win, "score" maximises the expected score, and "random"."""

from random import Random
from typing import Final

from solver.coins.benchmark import benchmark
from solver.coins.rules import CoinGame, CoinState, place
from solver.coins.stages import check_size
from solver.errors import unknown
from solver.rules import Player

STRATEGIES: Final = ("win", "score", "random")


def check_strategy(strategy: str, game: CoinGame) -> None:
    """Raises InputError unless this player can play this game. Solves nothing."""
    if strategy not in STRATEGIES:
        raise unknown("computer player", strategy, STRATEGIES)
    if strategy == "win":
        check_size(game)


def computer_player(strategy: str, game: CoinGame) -> Player[CoinState]:
    check_strategy(strategy, game)
    if strategy == "random":
        return lambda state, seat, chance: chance.choice(game.legal_moves(state, seat))
    advise = benchmark(game, "win" if strategy == "win" else "score")

    def play(state: CoinState, seat: int, chance: Random) -> str:
        return move_to(game, state, advise(game.position(state)).best)

    return play


def move_to(game: CoinGame, state: CoinState, coin: int) -> str:
    """The move that puts the waiting roll on a free coin of this value."""
    columns = game.free_columns(state, game.seat(state))
    return place(next(column for column in columns if game.coins[column] == coin))
