"""A bidding game as one player's page shows it."""

from collections.abc import Sequence
from typing import Any

from design.games.bidding import BiddingSettings
from lab.record.game import Step
from solver.bidding.grid import MARKS
from solver.bidding.rules import BiddingState


def bidding_board(
    settings: BiddingSettings, state: BiddingState, seat: int, steps: Sequence[Step]
) -> dict[str, Any]:
    own_bid = state.bids[seat]
    return {
        "board": settings.board,
        "turns": settings.turns,
        **_position(settings, state),
        "piles": state.piles,
        "star": state.star,
        "mover": state.mover,
        "own_bid": own_bid and str(own_bid),
        "rival_has_bid": state.bids[1 - seat] is not None,
        "history": [
            {"mover": turn.mover, "bids": [*map(str, turn.bids)], "move": turn.move}
            for turn in state.history
        ],
    }


def _position(settings: BiddingSettings, state: BiddingState) -> dict[str, Any]:
    board: Any = settings.rules.board
    if settings.board == "chess":
        return {"cells": board.squares(state.position), "quiet": board.quiet_moves(state.position)}
    marks = MARKS if state.winners else ""
    winning = [place for mark in marks for place in board.winning_cells(state.position, mark)]
    return {"cells": state.position, "winning": sorted(winning)}
