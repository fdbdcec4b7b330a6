from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver.bidding import DRAW, Bid, Bidding, TicTacToe, solve_chips
from solver.bidding.graph import explore
from solver.bidding.rules import BiddingState, bid_in, name_in
from solver.bidding.whole_chips import chip_thresholds
from solver.errors import InputError
from tests.solver.bidding.small_games import TableGame, games


def brute_force(game, seat, or_draw):
    """The seat's winning choices in a state, found by trying both bids through the rules."""
    rules = Bidding(game)

    def forces(state):
        if state.winners:
            return state.winners == (seat,) or (or_draw and state.winners == DRAW)
        if state.mover is None:
            return bool(winning(state._replace(history=())))
        moves = rules.legal_moves(state, state.mover)
        results = [forces(rules.apply(state, state.mover, move)) for move in moves]
        return any(results) if state.mover == seat else all(results)

    @cache
    def winning(state):
        found = []
        for move in rules.legal_moves(state, seat):
            after = rules.apply(state, seat, move)
            replies = rules.legal_moves(after, 1 - seat) if state.mover is None else ()
            if all(map(forces, [rules.apply(after, 1 - seat, r) for r in replies] or [after])):
                found.append(move)
        return found

    return rules, winning


@settings(max_examples=120)
@given(games(), st.integers(0, 6), st.integers(0, 1), st.booleans())
def test_against_brute_force_over_both_bids(game, total, seat, or_draw):
    solution = solve_chips(game, total, seat=seat, or_draw=or_draw)
    rules, winning = brute_force(game, seat, or_draw)
    for chips, star in product(range(total + 1), (0, 1)):
        state = BiddingState(game.start(), (chips, total - chips), star)
        pile, expected = state.pile(seat), [bid_in(move) for move in winning(state)]
        bids = solution.bids(pile)
        found = [*map(Bid, bids.plain), *(Bid(chips, True) for chips in bids.starred)]
        assert sorted(found) == expected
        assert bids.span == ((expected[0], expected[-1]) if expected else None)
        assert solution.can_force(pile) == bool(expected)
        needed = solution.chips_needed(star=pile.star)
        assert (needed is not None and pile.chips >= needed) == bool(expected)
        after = rules.apply(rules.apply(state, seat, Bid(0, pile.star).move), 1 - seat, "bid 0")
        assert solution.moves(after.pile(seat)) == [name_in(move) for move in winning(after)]


@pytest.fixture(scope="module")
def graph():
    return explore(TicTacToe())


def least_pile(solution):
    return min(Bid(solution.chips_needed(star=star) or 10**6, star) for star in (False, True))


def test_tic_tac_toe_needs_the_published_chips(graph):
    piles = [str(least_pile(chip_thresholds(graph, n, 0, False))) for n in (*range(1, 13), 200)]
    assert " ".join(piles) == "1 1* 2* 2* 3 4 4 4* 5* 5* 6* 7 104"


@pytest.mark.parametrize(("total", "centre"), [(4, True), (5, False), (6, True), (799, True)])
def test_the_centre_is_a_best_first_move_but_with_five_chips(graph, total, centre):
    solution = chip_thresholds(graph, total, 0, False)
    pile = least_pile(solution)
    bids = solution.bids(pile)
    left = [Bid(pile.chips - chips, pile.star) for chips in bids.plain]
    left += [Bid(pile.chips - chips) for chips in bids.starred]
    assert any("b2" in solution.moves(rest) for rest in left) == centre


def test_no_share_is_enough_where_a_win_is_out_of_reach():
    solution = solve_chips(TicTacToe(), 10, "XOXXOOOX.")
    assert solution.chips_needed(star=True) is None
    assert solve_chips(TicTacToe(), 10, "XOXXOOOX.", or_draw=True).chips_needed(star=False) == 0


def test_bad_totals_and_seats_are_named():
    game = TableGame({3: ([0], [1])})
    with pytest.raises(InputError, match="0 or more, not -1"):
        solve_chips(game, -1)
    with pytest.raises(InputError, match="seat must be 0 or 1"):
        solve_chips(game, 1, seat=2)
