from collections import Counter
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from solver.coins.benchmark import benchmark
from solver.coins.parting import partings
from solver.coins.rules import US_COINS, CoinGame, Position, without
from solver.coins.stages import check_size
from solver.coins.strategies import computer_player
from solver.coins.to_win import score_maximiser_wins, solve_to_win
from solver.errors import InputError, TooLargeError
from solver.rules import CHANCE
from tests.solver.coins.brute_force import ROLLS, score_values, small_games, win_values, wins
from tests.solver.playthrough import play


@pytest.mark.parametrize(("rows", "chance"), [(1, 0.4924756776), (5, 0.4962743861)])
def test_the_first_players_chance(rows, chance):
    assert solve_to_win(CoinGame(rows=rows)).first_player_wins == pytest.approx(chance, abs=5e-11)


@settings(max_examples=15)
@given(small_games, st.integers(0, 1000))
@example(CoinGame((5, 10, 10), 2), 0)
def test_brute_force_agrees_at_every_move(game, seed):
    solution = solve_to_win(game)
    for state, seat, _, _ in play(game, Random(seed)):
        if seat != CHANCE:
            roll, free, rival_free, row, lead = position = game.position(state)
            exact = win_values(game, row, free, rival_free, lead, roll)
            assert solution.placement_values(position) == pytest.approx(exact, abs=1e-13)


@settings(max_examples=8)
@given(small_games)
def test_brute_force_agrees_on_the_cost_of_maximising_the_score(game):
    start = (game, 1, game.coins, game.coins, 0)
    assert score_maximiser_wins(game, 0) == pytest.approx(wins(*start, (True, False)), abs=1e-13)
    assert score_maximiser_wins(game, 1) == pytest.approx(
        1 - wins(*start, (False, True)), abs=1e-13
    )


def test_partings_match_a_walk_through_every_position():
    game = CoinGame((2, 4, 8), rows=2)
    choices, parted, lost, most = Counter(), Counter(), Counter(), Counter()
    turn = {(1, game.coins, game.coins, 0): 1.0}
    for _ in range(game.turns):
        before, turn = turn, Counter()
        for (row, free, rival_free, lead), chance in before.items():
            if not free:
                row, free, rival_free = row + 1, game.coins, game.coins
            for roll in ROLLS:
                cents = score_values(free, roll)
                coin = max(cents, key=cents.get)
                values = win_values(game, row, free, rival_free, lead, roll)
                loss = max(values.values()) - values[coin]
                choices[row] += chance / 6 * (len(free) > 1)
                parted[row] += chance / 6 * (loss > 1e-9)
                lost[row] += chance / 6 * loss / 2
                most[row] = max(most[row], loss)
                turn[row, rival_free, without(free, coin), -lead - roll * coin] += chance / 6
    found = partings(solve_to_win(game))
    assert [p.share for p in found] == pytest.approx([parted[r] / choices[r] for r in (1, 2)])
    assert [p.lost for p in found] == pytest.approx([lost[1], lost[2]])
    worst = found[1].costliest
    card = benchmark(game, "score")(worst).best
    assert benchmark(game, "win")(worst).loss(card) == pytest.approx(most[2])


def test_one_who_is_behind_gambles_on_a_six():
    position = Position(5, (1, 5, 10, 100), (1, 5, 10), row=5, lead=-565)
    assert benchmark(CoinGame(), "score")(position).best == 100
    assert benchmark(CoinGame(), "win")(position).best == 10


def test_a_sure_winner_still_takes_the_most_money():
    advice = benchmark(CoinGame(), "win")(Position(6, (1, 100), (1, 5), row=5, lead=1500))
    assert (advice.values, advice.best, advice.loss(1)) == ({1: 1, 100: 1}, 100, 0)


@pytest.mark.parametrize("strategy", ["win", "score"])
def test_a_computer_gives_up_nothing_by_its_own_benchmark(strategy):
    game = CoinGame(rows=1)
    player, advise = computer_player(strategy, game), benchmark(game, strategy)
    for seed in range(10):
        for state, seat, _, after in play(game, Random(seed), player):
            if seat != CHANCE:
                coin = game.coins[after.placements[-1].column]
                assert advise(game.position(state)).loss(coin) == 0


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        (Position(7, US_COINS, US_COINS), "roll"),
        (Position(1, US_COINS, US_COINS, row=2), "row"),
        (Position(1, (1, 1), (1, 5)), "not among"),
        (Position(1, (1, 5), (1, 5, 10)), "take turns"),
        (Position(1, US_COINS, US_COINS, lead=1), "impossible"),
        (Position(1, (), ()), "free coin"),
    ],
)
def test_an_impossible_position_is_refused(position, cause):
    with pytest.raises(InputError, match=cause):
        solve_to_win(CoinGame(rows=1)).placement_values(position)


@pytest.mark.parametrize("coins", [tuple(range(1, 11)), (1, 5, 10, 25, 100, 9000)])
def test_a_game_past_the_limit_is_refused(coins):
    with pytest.raises(TooLargeError, match="limit"):
        solve_to_win(CoinGame(coins))


@pytest.mark.parametrize("coins", [(1, 5, 10, 25, 50, 100), (1, 2, 5, 10, 20, 50, 100)])
def test_six_and_seven_real_coins_are_within_the_limit(coins):
    assert check_size(CoinGame(coins)) is None
