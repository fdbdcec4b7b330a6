import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.bidding import DRAW, Hex, TicTacToe
from solver.bidding.board import QUIET_MOVES
from solver.bidding.chess import Chess
from solver.errors import InputError

CHESS = Chess()


def after(position, *moves):
    """White's moves are written in capitals."""
    for move in moves:
        seat = int(move.islower())
        assert move.lower() in CHESS.moves(position, seat)
        position = CHESS.play(position, seat, move.lower())
    return position


@pytest.mark.parametrize("text", ["X...O....", "x../.o./...", "x - -\n- o -\n- - -", "X__|_O_|___"])
def test_a_board_may_be_typed_in_several_ways(text):
    assert TicTacToe().read(text) == "X...O...."


@pytest.mark.parametrize(
    ("text", "cause"), [("X..", "9 cells, not 3"), ("X...0....", "not '0'"), ("XXXOOO...", "both")]
)
def test_a_bad_board_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        TicTacToe().read(text)


def test_tic_tac_toe_ends_with_a_line_or_a_full_board():
    board = TicTacToe()
    assert board.winners("..O.O.O..") == (1,)
    assert board.winning_cells("..O.O.O..", "O") == {2, 4, 6}
    assert board.winners("XOXXOOOXX") == DRAW
    assert board.winners(".XXX.....") == ()


def test_hex_joins_along_the_short_diagonal_only():
    assert Hex(3).winning_cells("..X.X.X.X", "X") == {2, 4, 6}
    assert Hex(3).winners("X...X...X") == ()
    assert Hex(3).winners("...OOO...") == (1,)
    assert Hex(3).winners("...XXX...") == ()


@given(st.text("XO", min_size=25, max_size=25))
def test_a_full_hex_board_has_exactly_one_winner(position):
    assert Hex(5).has_won(position, "X") != Hex(5).has_won(position, "O")


def test_check_means_nothing_and_taking_the_king_wins():
    mated = after(CHESS.start(), "F2F3", "G2G4", "e7e5", "d8h4")
    assert CHESS.winners(mated) == ()
    assert {"a2a3", "e1f2"} <= set(CHESS.moves(mated, 0))
    assert CHESS.winners(after(mated, "h4e1")) == (1,)


def test_castling_ignores_attacks_but_not_pieces_or_earlier_moves():
    position = CHESS.read("r3k2r/8/8/8/8/4qr2/8/RN2K2R w KQkq - 0 1")
    assert CHESS.squares(after(position, "E1G1"))[-8:] == "RN...RK."
    assert CHESS.squares(after(position, "e8c8"))[:8] == "..kr...r"
    assert "e1c1" not in CHESS.moves(position, 0)
    assert "e1g1" not in CHESS.moves(after(position, "H1H2", "H2H1"), 0)
    assert "e8g8" not in CHESS.moves(after(position, "e8e7", "e7e8"), 1)


def test_en_passant_is_open_to_the_very_next_move_only():
    position = after(CHESS.start(), "E2E4", "E4E5", "d7d5")
    assert CHESS.squares(after(position, "E5D6")).count("p") == 7
    assert not {"c7d6", "e7d6"} & set(CHESS.moves(position, 1))
    for move in ("a7a6", "A2A3"):
        assert "e5d6" not in CHESS.moves(after(position, move), 0)


def test_a_pawn_promotes_to_any_of_four_pieces():
    position = CHESS.read("7k/P7/8/8/8/8/8/K7")
    assert {move[4:] for move in CHESS.moves(position, 0) if move[:2] == "a7"} == set("qrbn")
    assert CHESS.squares(after(position, "A7A8N"))[0] == "N"


def test_an_endless_game_is_drawn():
    moves = ["G1F3", "F3G1"] * (QUIET_MOVES // 2)
    position = after(CHESS.start(), *moves[:-1])
    assert CHESS.winners(position) == CHESS.winners(after(position, "a7a6", moves[-1])) == ()
    assert CHESS.winners(after(position, moves[-1])) == DRAW


def test_a_side_without_a_move_draws():
    assert CHESS.winners("KBB4k/PPPP4/8/8/8/8/8/8 w - - 0 1") == ()
    assert CHESS.winners("KBBBBBBB/PPPPPPPP/8/8/8/8/8/k7 w - - 0 1") == DRAW


@pytest.mark.parametrize(
    ("text", "cause"), [("nonsense", "no FEN"), ("8/8/8/8/8/8/8/K7", "missing king")]
)
def test_a_bad_chess_board_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        CHESS.read(text)
