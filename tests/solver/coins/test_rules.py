import pytest

from solver.coins.rules import ROLL, CoinGame, Position, parse_coins, place
from solver.errors import IllegalMoveError, InputError
from solver.rules import CHANCE, FORFEIT


def after(game, *turns):
    state = game.start()
    for roll, move in turns:
        state = game.apply(state, CHANCE, ROLL, [roll])
        if move:
            state = game.apply(state, game.seat(state), move)
    return state


def test_a_roll_scores_its_face_times_the_coin():
    game = CoinGame()
    state = after(game, (4, place(3)), (2, place(0)), (6, place(4)), (3, None))
    assert [game.score(state, seat) for seat in (0, 1)] == [700, 2]
    assert game.position(state) == Position(3, (5, 10, 25, 100), (1, 5, 10), row=1, lead=-698)


def test_a_coin_is_used_once_a_row():
    game = CoinGame((1, 5), rows=2, players=1)
    state = after(game, (1, place(0)), (2, None))
    with pytest.raises(IllegalMoveError):
        game.apply(state, 0, place(0))
    state = after(game, (1, place(0)), (2, place(1)), (3, None))
    assert game.legal_moves(state, 0) == (place(0), place(1))


def test_a_forfeit_puts_the_roll_on_the_lowest_free_coin():
    game = CoinGame(players=1)
    assert game.score(after(game, (1, place(0)), (6, FORFEIT)), 0) == 1 + 30


@pytest.mark.parametrize(("rolls", "winners"), [((3, 2), (0,)), ((2, 3), (1,)), ((4, 4), (0, 1))])
def test_the_higher_total_wins(rolls, winners):
    game = CoinGame((5,), rows=1)
    assert game.winners(after(game, *((roll, place(0)) for roll in rolls))) == winners


@pytest.mark.parametrize("text", ["1,5,5", "5 1 5", " 1+5+5", "1; 5; 5;"])
def test_coins_as_people_type_them(text):
    assert parse_coins(text) == (1, 5, 5)


@pytest.mark.parametrize("text", ["0.25", "-1", "dime", "²"])
def test_what_is_no_coin(text):
    with pytest.raises(InputError, match="whole number of cents"):
        parse_coins(text)


@pytest.mark.parametrize(
    "settings",
    [
        {"coins": ()},
        {"coins": (0, 1)},
        {"coins": (1.5, 2)},
        {"coins": (1,) * 11},
        {"coins": (6000, 6000)},
        {"rows": 0},
        {"rows": 21},
        {"rows": True},
        {"players": 3},
    ],
)
def test_bad_settings(settings):
    with pytest.raises(InputError):
        CoinGame(**settings)
