"""What the live match, the computer players and the audits rely on in every game's rules."""

import pickle
from copy import deepcopy
from random import Random

import pytest

from design import load_design
from design.configs import session_configs
from design.games import games
from design.pay import game_line
from solver.errors import IllegalMoveError, InputError
from solver.rules import CHANCE, FORFEIT, SIDES
from tests.solver.playthrough import play, roll_for

CHECKED_MOVES = 60


@pytest.fixture(scope="module")
def rules(treatment):
    return treatment.game.rules


@pytest.fixture(scope="module")
def steps(treatment, rules):
    """Moves from all through one game between the "random" computer players, with its last."""
    game = list(play(rules, Random(1), treatment.game.computer("random")))
    return [*Random(2).sample(game, min(len(game), CHECKED_MOVES)), game[0], game[-1]]


def test_every_game_has_a_preset():
    presets = {load_design(name).treatments[0].game.name for name in session_configs()}
    assert presets == set(games())


def test_exactly_the_awaited_seats_have_moves(rules, steps):
    for state, *_ in steps:
        movers = rules.movers(state)
        assert movers == (CHANCE,) or set(movers) <= set(range(rules.players))
        assert rules.winners(state) == ()
        for seat in range(CHANCE, rules.players + 1):
            moves = rules.legal_moves(state, seat)
            assert bool(moves) == (seat in movers)
            assert len(set(moves)) == len(moves)
            assert seat != CHANCE or len(moves) <= 1
            assert all(isinstance(move, str) and move != FORFEIT for move in moves)


def test_any_legal_move_applies_and_changes_nothing_in_place(rules, steps):
    chance = Random(3)
    for state, seat, *_ in steps:
        moves, before = rules.legal_moves(state, seat), deepcopy(state)
        for move in (moves[0], chance.choice(moves), moves[-1]):
            faces = roll_for(rules, state, move, chance)
            after = rules.apply(state, seat, move, faces)
            assert after == rules.apply(before, seat, move, faces)
            assert after != state == before
        assert hash(pickle.loads(pickle.dumps(state))) == hash(state)


def test_other_moves_seats_and_dice_are_refused(rules, steps):
    for state, seat, move, _ in steps:
        dice = [2] * rules.dice_needed(state, move)
        attempts = [(seat, text, []) for text in ("", "nonsense", f"{move} ", move.upper() + "!")]
        attempts += [(seat, move, [*dice, 2])]
        attempts += [(seat, move, [*dice[1:], face]) for face in (0, SIDES + 1)]
        for other in set(range(CHANCE, rules.players + 1)) - set(rules.movers(state)):
            attempts += [(other, move, dice), (other, FORFEIT, [])]
        for attempt in attempts:
            with pytest.raises(IllegalMoveError):
                rules.apply(state, *attempt)


def test_a_player_can_always_forfeit(rules, steps):
    for state, seat, *_ in steps:
        if seat != CHANCE:
            faces = roll_for(rules, state, FORFEIT, Random(4))
            assert rules.apply(state, seat, FORFEIT, faces) != state


def test_a_seat_sees_enough_to_move(rules, steps):
    for state, seat, *_ in steps:
        if seat != CHANCE:
            seen = rules.seen_by(state, seat)
            assert list(rules.legal_moves(seen, seat)) == list(rules.legal_moves(state, seat))
            assert rules.seen_by(seen, seat) == seen


def test_a_finished_game_has_winners_and_takes_no_moves(treatment, rules, steps):
    _, last_seat, last_move, end = steps[-1]
    winners = rules.winners(end)
    assert winners and set(winners) <= set(range(rules.players))
    assert not any(rules.legal_moves(end, seat) for seat in range(CHANCE, rules.players))
    with pytest.raises(IllegalMoveError):
        rules.apply(end, last_seat, FORFEIT)
    with pytest.raises(IllegalMoveError):
        rules.apply(end, last_seat, last_move)
    for seat in range(rules.players):
        line = game_line(treatment, 1, end, seat)
        assert line.reason == "score" or (line.reason == "lost") == (seat not in winners)


def test_a_game_ends_though_one_player_only_forfeits(treatment, rules):
    random = treatment.game.computer("random")

    def player(state, seat, chance):
        return random(state, seat, chance) if seat else FORFEIT

    *_, (_, _, _, end) = play(rules, Random(5), player)
    assert rules.winners(end)


def test_the_same_dice_replay_the_same_game(treatment):
    practice = treatment.game.for_practice()
    games = [list(play(practice.rules, Random(6), practice.computer("random"))) for _ in range(2)]
    assert games[0] == games[1]


def test_settings_name_their_computer_players(treatment):
    treatment.game.check_computer(treatment.game.default_computer)
    with pytest.raises(InputError, match="nonsense"):
        treatment.game.check_computer("nonsense")
