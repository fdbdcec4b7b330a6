"""What a placement is worth to one who is paid by the score, or for winning."""

from collections.abc import Callable
from typing import Final, Literal, NamedTuple

from solver.coins.expected import placement_values
from solver.coins.rules import CoinGame, Position
from solver.coins.to_win import TOLERANCE, solve_to_win

Pay = Literal["win", "score"]
PAYS: Final = ("win", "score")


class Advice(NamedTuple):
    values: dict[int, float]
    """By free coin: the win probability, or the cents expected from the rest of the row."""
    best: int
    """Of equally good coins, the one with the highest expected score."""

    def loss(self, coin: int) -> float:
        loss = max(self.values.values()) - self.values[coin]
        return loss if loss > TOLERANCE else 0.0


Benchmark = Callable[[Position], Advice]


def benchmark(game: CoinGame, pay: Pay) -> Benchmark:
    """Solves the game now, so that asking about a position takes no time."""
    solution = solve_to_win(game) if pay == "win" else None

    def advise(position: Position) -> Advice:
        exact = placement_values(position.free, position.roll)
        cents = {coin: float(value) for coin, value in exact.items()}
        values = solution.placement_values(position) if solution else cents
        enough = max(values.values()) - TOLERANCE
        best = max((coin for coin in values if values[coin] >= enough), key=exact.__getitem__)
        return Advice(values, best)

    return advise
