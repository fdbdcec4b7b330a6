"""Chess as bidding needs it. Seat 0 is White, and a position is its FEN.

Taking the king wins, and check means nothing: a king may stay in it, enter it, and castle out of
or through it. A pawn may be taken en passant only by the very next move on the board. A pawn
promotes to any piece but a king. The game is drawn after QUIET_MOVES moves in a row, whoever made
them, with no capture and no pawn move, or when a side has no move at all.

This is the only module that imports python-chess, which is licensed under the GPL.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import chess

from solver.bidding.board import DRAW, QUIET_MOVES, SEATS
from solver.errors import InputError

_COLOURS: Final = (chess.WHITE, chess.BLACK)
_SPELLED_OUT: Final = str.maketrans({"/": ""} | {str(gap): "." * gap for gap in range(1, 9)})
# Either side may be in check, and the rules themselves drop castling rights that have lapsed.
_HARMLESS: Final = (
    chess.STATUS_OPPOSITE_CHECK
    | chess.STATUS_IMPOSSIBLE_CHECK
    | chess.STATUS_INVALID_CASTLING_RIGHTS
)


@dataclass(frozen=True)
class Chess:
    """Moves are named by their squares, as in "e2e4", "e7e8q", and "e1g1" for castling."""

    def start(self) -> str:
        return chess.STARTING_FEN

    def moves(self, position: str, seat: int) -> list[str]:
        return sorted({move.uci() for move in _moves(_to_move(position, seat))})

    def play(self, position: str, seat: int, move: str) -> str:
        board = _to_move(position, seat)
        board.push(chess.Move.from_uci(move))
        board.fullmove_number = 1
        return board.fen(en_passant="fen")

    def winners(self, position: str) -> tuple[int, ...]:
        boards = [_to_move(position, seat) for seat in SEATS]
        for seat, board in enumerate(boards):
            if board.king(board.turn) is None:
                return (1 - seat,)
        stuck = not all(next(_moves(board), None) for board in boards)
        return DRAW if stuck or boards[0].halfmove_clock >= QUIET_MOVES else ()

    def squares(self, position: str) -> str:
        """The pieces by rows from a8 to h1: White's in capitals, and "." for none."""
        return position.split()[0].translate(_SPELLED_OUT)

    def quiet_moves(self, position: str) -> int:
        return int(chess.Board(position).halfmove_clock)

    def read(self, text: str) -> str:
        """A position from a FEN, whole or only its pieces."""
        try:
            board = chess.Board(text)
        except ValueError as error:
            raise InputError(f"The board is no FEN: {error}.") from None
        if fault := board.status() & ~_HARMLESS:
            causes = ", ".join(str(flag.name).lower().replace("_", " ") for flag in fault)
            raise InputError(f"No game in play reaches this board: {causes}.")
        return board.fen(en_passant="fen")


def _to_move(position: str, seat: int) -> chess.Board:
    board = chess.Board(position)
    if board.turn != _COLOURS[seat]:
        board.turn, board.ep_square = _COLOURS[seat], None
    return board


def _moves(board: chess.Board) -> Iterator[chess.Move]:
    yield from board.generate_pseudo_legal_moves()
    # The library leaves out castling from, through or into check.
    king = chess.E1 if board.turn == chess.WHITE else chess.E8
    for rook in chess.SquareSet(board.clean_castling_rights() & board.occupied_co[board.turn]):
        if not chess.between(king, rook) & board.occupied:
            yield chess.Move(king, king + 2 if rook > king else king - 2)
