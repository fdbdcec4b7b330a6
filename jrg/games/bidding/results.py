"""What `jrg bidding` finds, as JSON data."""

from typing import Any

from solver.bidding import Bid, Hex, TicTacToe, solve_richman
from solver.bidding.board import SEATS
from solver.bidding.grid import MARKS
from solver.bidding.outlook import chess_outlook
from solver.bidding.players import LEVELS
from solver.bidding.whole_chips import ChipSolution, chip_thresholds
from solver.errors import InputError

STARS = {"with_star": True, "without_star": False}


def tic_tac_toe(position: str, chips: int) -> dict[str, Any]:
    richman = solve_richman(TicTacToe(), position)
    crosses, noughts = (chip_thresholds(richman.graph, chips, seat, False) for seat in SEATS)
    return {
        "board": position,
        "richman": str(richman.value()),
        "random_turn_win": str(richman.win_probability()),
        "bid": str(richman.bid()),
        "best_moves": {MARKS[seat]: richman.best_moves(seat=seat) for seat in SEATS},
        "move_values": {move: str(value) for move, value in richman.move_values().items()},
        "chips": chips,
        "chips_needed": {key: crosses.chips_needed(star=star) for key, star in STARS.items()},
        "o_chips_needed": {key: noughts.chips_needed(star=star) for key, star in STARS.items()},
        "winning_plays": {key: _winning_plays(crosses, star) for key, star in STARS.items()},
    }


def hex_ratings(board: Hex, position: str, samples: int, seed: int, chips: int) -> dict[str, Any]:
    from solver.bidding.pivotal import rate_cells

    ratings = rate_cells(board, position, samples=samples, seed=seed)
    moves = [] if board.winners(position) else board.moves(position, 0)
    return {
        "board": position,
        "pivotal": ratings.pivotal.tolist(),
        "fillings": ratings.fillings,
        "standard_error": ratings.standard_error,
        "random_turn_win": ratings.win_probability,
        "richman": 1 - ratings.win_probability,
        "best_move": max(moves, key=lambda m: ratings.pivotal.flat[board.cells[m]], default=None),
        **_bid(ratings.bid, chips),
    }


def chess(fen: str | None, chips: int) -> dict[str, Any]:
    from solver.bidding.chess import Chess

    board = Chess()
    position = board.start() if fen is None else board.read(fen)
    if board.winners(position):
        raise InputError("This game is over: it is drawn.")
    white, black = (chess_outlook(position, seat, LEVELS["hard"].chess_widths) for seat in SEATS)
    return {
        "board": position,
        "random_turn_win": white.chance,
        "richman": 1 - white.chance,
        "best_move": {"white": white.best_move, "black": black.best_move},
        **_bid(white.bid, chips),
    }


def _bid(share: float, chips: int) -> dict[str, Any]:
    return {"bid": share, "chips": chips, "bid_chips": round(share * chips)}


def _winning_plays(solution: ChipSolution, star: bool) -> list[dict[str, Any]]:
    """With just the chips needed: the least and the greatest winning bid, each with its moves."""
    needed = solution.chips_needed(star=star)
    if needed is None:
        return []
    return [
        {"bid": str(bid), "moves": solution.moves(Bid(needed - bid.chips, star and not bid.star))}
        for bid in sorted(set(solution.bids(Bid(needed, star)).span or ()))
    ]
