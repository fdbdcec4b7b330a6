"""The sheets as a page shows them. A benchmark is sent only in teaching mode."""

from collections.abc import Sequence
from typing import Any

from design.games import Step
from jrg.games.coins.settings import CoinSettings
from solver.coins.rules import CoinGame, CoinState, place


def coin_board(
    settings: CoinSettings, state: CoinState, seat: int, steps: Sequence[Step]
) -> dict[str, Any]:
    game = settings.rules
    board = {
        "coins": game.coins,
        "moves": [place(column) for column in range(len(game.coins))],
        "row": game.row(state),
        "roll": state.roll,
        "sheets": [_sheet(game, state, player) for player in range(game.players)],
    }
    if settings.teaching:
        latest = next((step for step in reversed(steps) if step.seat == seat), None)
        board["lesson"] = latest and _lesson(settings, latest)
    return board


def _sheet(game: CoinGame, state: CoinState, seat: int) -> dict[str, Any]:
    """`rolls` has a list for each row, with 0 under a free coin."""
    rolls = [[0] * len(game.coins) for _ in range(game.rows)]
    placed = game.placed(state, seat)
    latest = None
    for number, (roll, column) in enumerate(placed):
        latest = (number // len(game.coins), column)
        rolls[latest[0]][column] = roll
    return {"rolls": rolls, "latest": latest, "total": game.score(state, seat)}


def _lesson(settings: CoinSettings, step: Step) -> dict[str, Any] | None:
    """What the placement cost against the best one, unless there was no choice."""
    game = settings.rules
    position = game.position(step.before)
    if len(set(position.free)) == 1:
        return None
    advice = settings.benchmark(position)
    coin = game.coins[step.after.placements[-1].column]
    return {
        "roll": position.roll,
        "coin": coin,
        "best": advice.best,
        "loss": advice.loss(coin),
        "decided": not any(map(advice.loss, position.free)),
        "pay": settings.pay,
    }
