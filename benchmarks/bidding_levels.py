"""Each computer level against the one below, with bidding: the share of decided games it takes.

The seats alternate, and with them the * chip. Exits with status 1 if a share is under the target.
"""

import sys
import time
from collections import Counter
from itertools import pairwise
from random import Random
from typing import Annotated

import typer

from solver.bidding import Bidding, Board, Hex, TicTacToe
from solver.bidding.chess import Chess
from solver.bidding.players import STRATEGIES, Computer

TARGET = 0.7
BOARDS: dict[str, tuple[Board[str], int]] = {
    "tic-tac-toe": (TicTacToe(), 400),
    "hex": (Hex(11), 30),
    "chess": (Chess(), 60),
}


def play(rules: Bidding, strategies: list[str], chance: Random, seconds: list[float]) -> str:
    """The winner's strategy, or "draw". Adds the time of each decision to `seconds`."""
    state = rules.start()
    while movers := rules.movers(state):
        seat, began = movers[0], time.perf_counter()
        move = Computer(rules, strategies[seat])(rules.seen_by(state, seat), seat, chance)
        seconds.append(time.perf_counter() - began)
        state = rules.apply(state, seat, move)
    return strategies[state.winners[0]] if len(state.winners) == 1 else "draw"


def main(
    board: Annotated[list[str] | None, typer.Option(help="Only this board.")] = None,
    scale: Annotated[float, typer.Option(help="Multiplies the number of games.")] = 1,
    seed: int = 0,
) -> None:
    shares = []
    for name in board or BOARDS:
        rules, games = Bidding(BOARDS[name][0]), round(BOARDS[name][1] * scale)
        for lower, higher in pairwise(STRATEGIES):
            seconds: list[float] = []
            results = Counter(
                play(rules, [higher, lower][:: (-1) ** game], Random(f"{seed}/{game}"), seconds)
                for game in range(games)
            )
            shares.append(results[higher] / max(1, games - results["draw"]))
            print(
                f"{name:12}{higher:>6} against {lower:7}{results[higher]:4} won"
                f"{results[lower]:4} lost{results['draw']:4} drawn{shares[-1]:6.0%} of decided;"
                f" 99% of decisions within {sorted(seconds)[len(seconds) * 99 // 100]:.2f} s",
                flush=True,
            )
    sys.exit(min(shares) < TARGET)


if __name__ == "__main__":
    typer.run(main)
