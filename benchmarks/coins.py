"""The time and memory of solving the coin game to win, up to its limit and past it."""

import time

from solver.coins.rules import US_COINS, CoinGame, joined
from solver.coins.stages import check_size
from solver.coins.to_win import solve_to_win
from solver.errors import TooLargeError

GAMES = (
    CoinGame(US_COINS),
    CoinGame((1, 5, 10, 25, 50, 100)),
    CoinGame((1, 2, 5, 10, 20, 50, 100)),
    CoinGame(US_COINS, rows=20),
    CoinGame((1, 2, 3, 4, 5, 6, 7, 8)),
    CoinGame((1, 2, 5, 10, 20, 50, 100, 200)),
    CoinGame(tuple(range(1, 11))),
)
REPEATS = 3


def timed(game: CoinGame) -> tuple[float, str]:
    """Processor time, which other programs disturb less than they do the clock's."""
    check_size.cache_clear()
    solve_to_win.cache_clear()
    start = time.process_time()
    result = solve(game)
    return time.process_time() - start, result


def solve(game: CoinGame) -> str:
    try:
        table = solve_to_win(game).table
    except TooLargeError:
        return "refused"
    states = sum(len(chances) for _, chances in table.values())
    return f"{states:,} states, {8 * states / 1e6:,.0f} MB"


if __name__ == "__main__":
    for game in GAMES:
        best, result = min(timed(game) for _ in range(REPEATS))
        print(f"{joined(game.coins):>24}, {game.rows:2} rows: {best:5.2f} s, {result}", flush=True)
