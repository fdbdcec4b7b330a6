"""A bidding game as one player's page shows it."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from design.games import Step
from jrg.games.bidding.settings import BiddingSettings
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
        "history": _history(settings, state, steps),
    }


def _history(
    settings: BiddingSettings, state: BiddingState, steps: Sequence[Step]
) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = [
        {"mover": turn.mover, "bids": [*map(str, turn.bids)], "move": turn.move}
        for turn in state.history
    ]
    if settings.board == "chess":
        board: Any = settings.rules.board
        moves = (step for step in steps if step.before.mover is not None)
        for turn, step in zip(turns, moves, strict=False):
            turn |= _chess_effects(board, step.before.position, step.after.position)
    return turns


# Every view repeats the whole history.
@lru_cache(maxsize=16384)
def _chess_effects(board: Any, before: str, after: str) -> dict[str, Any]:
    """What a move did, read from the two positions so that no rule of chess is repeated here."""
    old, new = board.squares(before), board.squares(after)
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    promoted = next((piece for piece in gained if piece != "."), "")
    # A promoted pawn leaves the board too, but is on the new piece's side.
    taken = (piece for piece in lost if not promoted or piece.isupper() != promoted.isupper())
    arrivals = sum(now not in (was, ".") for was, now in zip(old, new, strict=True))
    return {"taken": next(taken, "").lower(), "promoted": promoted.lower(), "castled": arrivals > 1}


def _position(settings: BiddingSettings, state: BiddingState) -> dict[str, Any]:
    board: Any = settings.rules.board
    if settings.board == "chess":
        return {"cells": board.squares(state.position), "quiet": board.quiet_moves(state.position)}
    marks = MARKS if state.winners else ""
    winning = [place for mark in marks for place in board.winning_cells(state.position, mark)]
    return {"cells": state.position, "winning": sorted(winning)}
