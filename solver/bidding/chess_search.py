"""A heuristic for bidding chess: a bounded search over White's chance of winning with random turns.

    value = (the best that White can move to + the worst that Black can move to) / 2

Each level of the search follows only the few moves of each side that look best at a glance. That
glance counts material, and how near each side is to taking the king. Below the root, the compiled
move generator leaves out castling, en passant, promotion to less than a queen, and draws.
"""

from collections.abc import Sequence
from typing import Final

import numba
import numpy as np
from numpy.typing import NDArray

from solver.bidding.board import DRAW
from solver.bidding.chess import Chess

Squares = NDArray[np.int8]
"""12 rows of 10, the board inside a wall. White's pieces are positive, and Black's negative."""

PIECES: Final = ".PNBRQK"
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, WALL = range(1, 8)
BOARD: Final = np.array([21 + 10 * row + column for row in range(8) for column in range(8)])
_WORTH: Final = np.array([0, 1, 3, 3, 4.5, 9, 0])
_STEPS: Final = np.array([-11, -9, 9, 11, -10, -1, 1, 10, -21, -19, -12, -8, 8, 12, 19, 21])
# By piece, the stretch of _STEPS that it takes.
_FIRST: Final = np.array([0, 0, 8, 0, 4, 0, 0])
_LAST: Final = np.array([0, 0, 16, 4, 8, 8, 8])
_MOST_MOVES: Final = 16 * 27
_TAKES_KING: Final = 0.5


def rate_moves(
    position: str, seat: int, widths: Sequence[int], richer: int | None = None
) -> dict[str, float]:
    """White's chance after each of the seat's most promising moves.

    `widths` holds, for each level, how many moves of a side are searched further. `richer`, if
    known, is the seat that can outbid the other after this move. Any king that it attacks is lost.
    """
    board = Chess()
    ended, going = {}, {}
    for move in board.moves(position, seat):
        after = board.play(position, seat, move)
        if winners := board.winners(after):
            ended[move] = 0.5 if winners == DRAW else float(winners == (0,))
        else:
            going[move] = to_squares(board.squares(after))
    if richer is not None:
        side, wanted = 1 - 2 * richer, richer == seat
        forced = {m: s for m, s in going.items() if (_attack(s, side) == _TAKES_KING) == wanted}
        going = forced or going
    glances = {move: float(_glance(squares)) for move, squares in going.items()}
    if not widths:
        return ended | glances
    promising = sorted(glances, key=glances.__getitem__, reverse=seat == 0)[: widths[0]]
    return ended | {move: _search(going[move], widths[1:]) for move in promising}


def to_squares(pieces: str) -> Squares:
    squares = np.full(120, WALL, dtype=np.int8)
    squares[BOARD] = [PIECES.index(p.upper()) * (1 if p.isupper() else -1) for p in pieces]
    return squares


def _search(squares: Squares, widths: Sequence[int]) -> float:
    value = 0.0
    for side, best in ((1, max), (-1, min)):
        after, glances = successors(squares, side)
        if not glances.size:
            return 0.5
        order = np.argsort(-side * glances, kind="stable")
        if widths and 0 < glances[order[0]] < 1:
            value += best(_search(after[move], widths[1:]) for move in order[: widths[0]])
        else:
            value += glances[order[0]]
    return float(value / 2)


@numba.njit(cache=True)
def successors(squares: Squares, side: int) -> tuple[Squares, NDArray[np.float64]]:
    """The boards that a side (1 or -1) can move to, and a glance at each."""
    moves = _moves(squares, side)
    after = np.empty((len(moves), squares.size), dtype=np.int8)
    glances = np.empty(len(moves))
    for move in range(len(moves)):
        origin, target = moves[move]
        promotes = squares[origin] == side * PAWN and not 30 < target < 90
        for square in range(squares.size):
            after[move, square] = squares[square]
        after[move, origin], after[move, target] = 0, side * QUEEN if promotes else squares[origin]
        glances[move] = (1 + side) / 2 if squares[target] == -side * KING else _glance(after[move])
    return after, glances


@numba.njit(cache=True)
def _glance(squares: Squares) -> float:
    """Each side's attack takes a share of the chances, and material divides the rest."""
    lead = 0.0
    for square in BOARD:
        lead += _WORTH[abs(squares[square])] * np.sign(squares[square])
    white, black = _attack(squares, 1), _attack(squares, -1)
    return float(white + (1 - white - black) / (1 + np.exp(-0.1 * lead)))


@numba.njit(cache=True)
def _attack(squares: Squares, side: int) -> float:
    """Half where one move takes the king; else less, by how many moves would threaten it."""
    king = 0
    while squares[king] != -side * KING:
        king += 1
    # For each square, a bit for each kind of piece that would attack the king from there.
    posts = np.zeros(squares.size, dtype=np.uint8)
    posts[king + side * 9] = posts[king + side * 11] = 1 << PAWN
    for piece in range(KNIGHT, WALL):
        for step in _STEPS[_FIRST[piece] : _LAST[piece]]:
            square = king + step
            posts[square] |= 1 << piece
            while BISHOP <= piece <= QUEEN and squares[square] == 0:
                square += step
                posts[square] |= 1 << piece
    threats = reach = 0
    moves = _moves(squares, side)
    for move in range(len(moves)):
        origin, target = moves[move]
        if target == king:
            return _TAKES_KING
        threats += posts[target] >> abs(squares[origin]) & 1
        reach += 8 - max(abs(target // 10 - king // 10), abs(target % 10 - king % 10))
    return float(0.25 * threats / (threats + 0.6) + 0.15 * reach / (reach + 150))


@numba.njit(cache=True)
def _moves(squares: Squares, side: int) -> NDArray[np.int16]:
    """A row of origin and target for each move."""
    moves = np.empty((_MOST_MOVES, 2), dtype=np.int16)
    count = 0
    for origin in BOARD:
        piece, first = side * squares[origin], count
        if piece == PAWN:
            ahead = origin - 10 * side
            for target in (ahead - 1, ahead + 1):
                if side * squares[target] < 0 and squares[target] != WALL:
                    moves[count, 1], count = target, count + 1
            if squares[ahead] == 0:
                moves[count, 1], count = ahead, count + 1
                if origin // 10 == (8 if side == 1 else 3) and squares[ahead - 10 * side] == 0:
                    moves[count, 1], count = ahead - 10 * side, count + 1
        elif piece > PAWN:
            for step in _STEPS[_FIRST[piece] : _LAST[piece]]:
                target = origin + step
                while squares[target] != WALL and side * squares[target] <= 0:
                    moves[count, 1], count = target, count + 1
                    if squares[target] or not BISHOP <= piece <= QUEEN:
                        break
                    target += step
        for move in range(first, count):
            moves[move, 0] = origin
    return moves[:count]
