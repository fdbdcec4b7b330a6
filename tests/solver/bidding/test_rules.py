from collections import Counter
from random import Random

import pytest

from solver.bidding import Bid, Bidding, Hex, TicTacToe
from solver.bidding.chess import Chess
from solver.bidding.rules import SEALED
from solver.errors import IllegalMoveError, InputError
from solver.rules import CHANCE, FORFEIT
from tests.solver.playthrough import play

RULES = Bidding(TicTacToe(), (5, 5))


def auction(rules, state, first, second):
    return rules.apply(rules.apply(state, 0, f"bid {first}"), 1, f"bid {second}")


@pytest.mark.parametrize(
    ("first", "second", "mover", "piles"),
    [
        ("3", "2", 0, "2 8*"),
        ("3", "2*", 0, "2 8*"),
        ("2", "3", 1, "8 2*"),
        ("2", "3*", 1, "8* 2"),
        ("2", "2*", 1, "7* 3"),
        ("2", "2", 0, "3 7*"),
        ("0", "0", 0, "5 5*"),
    ],
)
def test_the_higher_bidder_pays_and_the_star_breaks_ties(first, second, mover, piles):
    state = auction(RULES, RULES.start(), first, second)
    assert RULES.movers(state) == (mover,)
    assert f"{state.pile(0)} {state.pile(1)}" == piles
    assert state == RULES.apply(RULES.apply(RULES.start(), 1, f"bid {second}"), 0, f"bid {first}")


def test_the_sample_chess_game_replays_with_its_piles():
    """Bob is White. The source stops two moves short, once Alice can win both auctions."""
    rules = Bidding(Chess())
    state = rules.start()
    piles = [state.pile(1)]
    for bob, alice, move in [
        ("13", "12", "b1c3"),
        ("11", "11*", "e7e6"),
        ("9", "15", "f8c5"),
        ("15", "22", "c5f2"),
        ("65*", "65", "e1f2"),
        ("30", "25", "g1f3"),
        ("40", "40*", "d8h4"),
        ("80*", "81", "h4f2"),
    ]:
        state = auction(rules, state, bob, alice)
        state = rules.apply(state, state.mover, f"move {move}")
        piles.append(state.pile(1))
    assert " ".join(map(str, piles[:7])) == "100* 113* 102 87 65 130* 160*"
    assert rules.winners(state) == (1,)


@pytest.mark.parametrize("move", ["bid 6", "bid 1*", "bid -1", "bid 01", "bid 1.0", "move a1"])
def test_a_bid_must_be_within_the_pile(move):
    with pytest.raises(IllegalMoveError):
        RULES.apply(RULES.start(), 0, move)


def test_all_sealed_bids_look_the_same_to_the_rival():
    start = RULES.start()
    states = [RULES.apply(start, 1, move) for move in (*RULES.legal_moves(start, 1), FORFEIT)]
    assert {RULES.seen_by(state, 0) for state in states} == {start._replace(bids=(None, SEALED))}
    assert RULES.seen_by(states[7], 1).bids == (None, Bid(3, True))
    with pytest.raises(IllegalMoveError) as refusal:
        RULES.apply(states[7], 1, "bid 0")
    assert "3" not in str(refusal.value)


def test_forfeits_bid_nothing_lose_the_move_and_at_last_the_game():
    state = RULES.start()
    for _ in range(3):
        assert not state.winners
        state = RULES.apply(RULES.apply(state, 0, FORFEIT), 1, FORFEIT)
        assert state.history[-1].bids == (Bid(0), Bid(0))
        state = RULES.apply(state, 0, FORFEIT)
    assert (state.position, state.piles, state.winners) == ("." * 9, (5, 5), (1,))


def test_the_toss_is_fair_and_cannot_be_forfeited():
    rules = Bidding(Hex(3), turns="random")
    start = rules.start()
    movers = Counter(rules.apply(start, CHANCE, "toss", [face]).mover for face in range(1, 7))
    assert movers == {0: 3, 1: 3}
    with pytest.raises(IllegalMoveError):
        rules.apply(start, CHANCE, FORFEIT)


@pytest.mark.parametrize("board", [TicTacToe(), Hex(4), Chess()], ids=repr)
def test_no_chip_is_made_or_lost(board):
    for *_, state in play(Bidding(board, (7, 4)), Random(0)):
        assert sum(state.piles) == 11 and min(state.piles) >= 0


def test_bad_rules_are_named():
    with pytest.raises(InputError, match="Did you mean 'random'"):
        Bidding(TicTacToe(), turns="randon")
    with pytest.raises(InputError, match="two piles"):
        Bidding(TicTacToe(), (5, -1))
