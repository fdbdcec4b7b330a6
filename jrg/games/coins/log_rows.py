"""The coin game's own columns in its log."""

from typing import Any

from design.games import Step
from jrg.games.coins.analysis.codebook import describe_position
from jrg.games.coins.settings import CoinSettings
from solver.coins.rules import joined


def row(settings: CoinSettings, step: Step) -> dict[str, Any]:
    game = settings.rules
    return {
        "coins": joined(game.coins),
        "rows": game.rows,
        "players": game.players,
        "pay": settings.pay,
        "teaching": int(settings.teaching),
        **describe_position(game, step.before),
        "coin": game.coins[step.after.placements[-1].column],
    }
