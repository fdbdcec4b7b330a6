from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings

from solver.bidding import Hex, TicTacToe, solve_chips, solve_richman
from solver.bidding.graph import LoopError
from solver.errors import InputError, TooLargeError
from tests.solver.bidding.small_games import TableGame, games


def random_turn_value(game, draw):
    """The minimax, over whole strategies, of the first seat's chance. No backward induction."""
    positions = list(game.table)

    def strategies(seat):
        choices = product(*(game.table[position][seat] for position in positions))
        return [dict(zip(positions, choice, strict=True)) for choice in choices]

    def chance(first, second):
        mass = dict.fromkeys(range(game.start()), 0.0) | {game.start(): 1.0}
        for position in reversed(positions):
            for strategy in (first, second):
                mass[strategy[position]] += mass[position] / 2
        return mass[0] + draw * mass[2]

    replies = strategies(1)
    return max(min(chance(first, second) for second in replies) for first in strategies(0))


def test_tic_tac_toe_has_the_published_value():
    solution = solve_richman(TicTacToe())
    assert solution.value() == Fraction(133, 256)
    assert solution.win_probability() == Fraction(123, 256)
    assert solution.bid() == Fraction(41, 256)
    assert solution.best_moves() == solution.best_moves(seat=1) == ["b2"]
    assert solution.value("....X....") == Fraction(23, 64)
    assert solution.value("X........") == Fraction(25, 64)
    assert solution.move_values()["b1"] == Fraction(51, 128)
    assert (solution.bid("XXX......"), solution.best_moves("XXX......")) == (0, [])


@settings(max_examples=100)
@given(games().filter(lambda game: len(game.table) <= 5))
def test_richmans_theorem(game):
    for draw in (0, Fraction(1, 2), 1):
        assert solve_richman(game, draw=draw).value() == 1 - random_turn_value(game, float(draw))


@given(games(impartial=True))
def test_the_value_is_the_share_of_very_many_chips_that_wins(game):
    total = 10**9
    needed = solve_chips(game, total).chips_needed(star=False)
    share = 1 if needed is None else needed / total
    assert share == pytest.approx(float(solve_richman(game).value()), abs=1e-7)


def test_best_play_of_hex_wins_as_often_as_a_random_filling():
    board = Hex(3)
    solution = solve_richman(board, "X....O...")

    @cache
    def filled(position):
        if "." not in position:
            return Fraction(board.winners(position) == (0,))
        return sum(filled(position.replace(".", mark, 1)) for mark in "XO") / 2

    for position in solution.graph.numbers:
        assert solution.win_probability(position) == filled(position)


def test_a_loop_is_named():
    with pytest.raises(LoopError, match="from 3 leads back to 5"):
        solve_richman(TableGame({3: ([0], [5]), 4: ([3], [1]), 5: ([4], [4])}))
    with pytest.raises(LoopError):
        solve_chips(TableGame({3: ([3], [1])}), 10)


def test_a_game_may_be_longer_than_pythons_stack():
    game = TableGame({3: ([0], [1])} | {n: ([n - 1], [n - 1]) for n in range(4, 5000)})
    assert solve_richman(game).value() == Fraction(1, 2)


def test_bad_games_and_positions_are_named():
    with pytest.raises(InputError, match="Seat 1 has no move in 3"):
        solve_richman(TableGame({3: ([0], [])}))
    with pytest.raises(TooLargeError, match="limit of 100 positions"):
        solve_richman(Hex(4), limit=100)
    with pytest.raises(InputError, match="never reaches the position 9"):
        solve_richman(TableGame({3: ([0], [1])})).value(9)
    game = TableGame({3: ([0], [1])})
    game.winners = lambda position: 0
    with pytest.raises(InputError, match=r"winners\(3\) must be"):
        solve_richman(game)
