import pickle
from collections import Counter
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from solver.bidding import DRAW, Bidding, Hex, TicTacToe, solve_richman
from solver.bidding.chess import Chess
from solver.bidding.chess_search import BOARD, successors, to_squares
from solver.bidding.outlook import tic_tac_toe_aims
from solver.bidding.players import LEVELS, STRATEGIES, Computer
from solver.bidding.rules import BiddingState, Turn, name_in
from tests.solver.playthrough import play

CHESS = Bidding(Chess())
WHITE_CAN_TAKE_THE_KING = "rnbqkbnr/ppp1pppp/8/1B1p4/4P3/8/PPPP1PPP/RNBQK1NR w KQkq - 0 1"


def choose(rules, level, state, seat, seed=0):
    return Computer(rules, level)(rules.seen_by(state, seat), seat, Random(seed))


@pytest.mark.parametrize(
    ("chips", "seat"),
    [((0, 0), 1), ((1, 0), 0), ((2, 1), 1), ((3, 2), 0), ((3, 2), 1), ((7, 5), 0)],
)
def test_the_top_level_gets_what_it_can_force_against_every_reply(chips, seat):
    rules = Bidding(TicTacToe(), chips)
    aims = tic_tac_toe_aims(sum(chips), seat)

    @cache
    def worst(state):
        """The computer's worst result from here: 2 for a win, 1 for a draw, 0 for a loss."""
        if state.winners:
            return 1 if state.winners == DRAW else 2 * (seat in state.winners)
        mover = seat if seat in rules.movers(state) else 1 - seat
        mine = mover == seat
        moves = [choose(rules, "hard", state, seat)] if mine else rules.legal_moves(state, mover)
        states = [rules.apply(state, mover, move) for move in moves]
        result = min(
            worst(s._replace(history=s.history[-1:] * (s.mover is not None))) for s in states
        )
        if state.mover is None and mine:
            assert result >= sum(aim.can_force(state.pile(seat), state.position) for aim in aims)
        return result

    worst(rules.start())


def test_the_top_level_wins_from_the_least_pile_that_can():
    rules = Bidding(TicTacToe(), (104, 96))
    for seed, rival in enumerate(STRATEGIES * 10):
        players = [Computer(rules, "hard"), Computer(rules, rival)]
        *_, (*_, end) = play(rules, Random(seed), lambda s, k, c, p=players: p[k](s, k, c))
        assert end.winners == (0,)


@pytest.mark.parametrize("board", [TicTacToe(), Hex(5)], ids=repr)
def test_the_top_level_beats_the_easy_one(board, monkeypatch):
    monkeypatch.setitem(LEVELS, "hard", LEVELS["hard"]._replace(hex_cells=10**5))
    rules, results = Bidding(board), Counter()
    for seed in range(30):
        levels = ["hard", "easy"][:: (-1) ** seed]
        players = [Computer(rules, level) for level in levels]
        *_, (*_, end) = play(rules, Random(seed), lambda s, k, c, p=players: p[k](s, k, c))
        results.update(levels[seat] for seat in end.winners if end.winners != DRAW)
    assert results["hard"] > 3 * results["easy"]


@pytest.mark.parametrize("board", [TicTacToe(), Hex(3)], ids=repr)
def test_with_random_turns_the_top_level_makes_the_best_moves(board):
    rules, solution = Bidding(board, turns="random"), solve_richman(board, draw=Fraction(1, 2))
    for seed in range(20):
        for state, seat, move, _ in play(rules, Random(seed), Computer(rules, "hard")):
            assert move == "toss" or name_in(move) in solution.best_moves(state.position, seat)


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_takes_a_king_when_it_can(level):
    state = BiddingState(WHITE_CAN_TAKE_THE_KING, (101, 99))
    for seed in range(3):
        after = CHESS.apply(state, 1, "bid 99*")
        after = CHESS.apply(after, 0, choose(CHESS, level, after, 0, seed))
        assert CHESS.apply(after, 0, choose(CHESS, level, after, 0, seed)).winners == (0,)


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_saves_its_king_when_it_can(level):
    state = BiddingState(WHITE_CAN_TAKE_THE_KING, (60, 140))
    for seed in range(3):
        after = CHESS.apply(state, 0, "bid 60")
        after = CHESS.apply(after, 1, choose(CHESS, level, after, 1, seed))
        assert str(after.pile(1)) == "80"
        after = CHESS.apply(after, 1, choose(CHESS, level, after, 1, seed))
        assert not any(move[2:4] == "e8" for move in CHESS.board.moves(after.position, 0))


@pytest.mark.parametrize("level", LEVELS)
def test_a_sure_win_in_two_comes_before_taking_a_queen(level, monkeypatch):
    monkeypatch.setitem(LEVELS, level, LEVELS[level]._replace(slips=0))
    queen_for_free = "rnb2bnr/pp1pkp2/2p4p/4p1p1/4P1Qq/7P/PPPP1PP1/RNB1KBNR w KQ - 2 1"
    state = BiddingState(queen_for_free, (101, 99), history=(Turn(0),))
    after = CHESS.apply(state, 0, choose(CHESS, level, state, 0))
    assert any(move[2:4] == "e7" for move in CHESS.board.moves(after.position, 0))
    assert choose(CHESS, level, state._replace(piles=(100, 100)), 0) == "move g4h4"


def test_the_compiled_chess_moves_are_the_rules_ordinary_ones():
    board = CHESS.board
    positions = {s.position for seed in range(3) for s, *_ in play(CHESS, Random(seed))}
    for position in sorted(positions)[::3]:
        pieces, _, _, _, *clocks = position.split()
        plain = " ".join([pieces, "w - -", *clocks])
        for seat, side in enumerate((1, -1)):
            moves = [move for move in board.moves(plain, seat) if move[4:] in ("", "q")]
            expected = [to_squares(board.squares(board.play(plain, seat, m))) for m in moves]
            found, glances = successors(to_squares(board.squares(plain)), side)
            assert sorted(s[BOARD].tolist() for s in found) == sorted(
                s[BOARD].tolist() for s in expected
            )
            assert ((glances >= 0) & (glances <= 1)).all()


@pytest.mark.parametrize("board", [TicTacToe(), Hex(4), Chess()], ids=repr)
@pytest.mark.parametrize("level", STRATEGIES)
def test_a_player_sent_to_another_process_makes_the_same_legal_choice(board, level):
    rules = Bidding(board, (3, 0))
    player = Computer(rules, level)
    for state, seat, *_ in list(play(rules, Random(1)))[:6]:
        move = player(rules.seen_by(state, seat), seat, Random(2))
        assert move in rules.legal_moves(state, seat)
        copy = pickle.loads(pickle.dumps(player))
        assert copy(rules.seen_by(state, seat), seat, Random(2)) == move
