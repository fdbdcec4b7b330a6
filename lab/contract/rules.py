"""What the live match, the computer players and the audits rely on in every game's rules."""

import pickle
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from design import Treatment
from design.pay import game_line
from solver.errors import IllegalMoveError, InputError
from solver.rules import CHANCE, FORFEIT, Player, Rules, faces_of

_CHECKED_MOVES = 60
_LONGEST_GAME = 50_000


class Transition(NamedTuple):
    before: Any
    seat: int
    move: str
    after: Any


class PlayedGame:
    def __init__(self, treatment: Treatment) -> None:
        self.treatment, self.settings = treatment, treatment.game
        self.rules = treatment.game.rules

    @cached_property
    def moves(self) -> list[Transition]:
        """Moves from all through one game between "random" computer players, with its last."""
        game = list(_play(self.rules, Random(1), self.settings.computer("random")))
        return [*Random(2).sample(game, min(len(game), _CHECKED_MOVES)), game[0], game[-1]]


def exactly_the_awaited_seats_have_moves(sample: PlayedGame) -> None:
    rules = sample.rules
    for state, *_ in sample.moves:
        movers = rules.movers(state)
        assert movers == (CHANCE,) or set(movers) <= set(range(rules.players))
        assert rules.winners(state) == ()
        for seat in range(CHANCE, rules.players + 1):
            moves = rules.legal_moves(state, seat)
            assert bool(moves) == (seat in movers)
            assert len(set(moves)) == len(moves)
            assert seat != CHANCE or len(moves) <= 1
            assert all(isinstance(move, str) and move != FORFEIT for move in moves)


def any_legal_move_applies_and_changes_nothing_in_place(sample: PlayedGame) -> None:
    rules, chance = sample.rules, Random(3)
    for state, seat, *_ in sample.moves:
        moves, before = rules.legal_moves(state, seat), deepcopy(state)
        for move in (moves[0], chance.choice(moves), moves[-1]):
            faces = _throw(rules, state, move, chance)
            after = rules.apply(state, seat, move, faces)
            assert after == rules.apply(before, seat, move, faces)
            assert after != state == before
        assert hash(pickle.loads(pickle.dumps(state))) == hash(state)


def other_moves_seats_and_dice_are_refused(sample: PlayedGame) -> None:
    rules = sample.rules
    for state, seat, move, _ in sample.moves:
        die = faces_of(rules, state, move)
        dice = [die[-1]] * rules.dice_needed(state, move)
        texts = ("", "nonsense", f"{move} ", move.upper() + "!")
        attempts: list[tuple[int, str, list[int]]] = [(seat, text, []) for text in texts]
        attempts += [(seat, move, [*dice, die[-1]])]
        attempts += [(seat, move, [*dice[1:], face]) for face in (min(die) - 1, max(die) + 1)]
        for other in set(range(CHANCE, rules.players + 1)) - set(rules.movers(state)):
            attempts += [(other, move, dice), (other, FORFEIT, [])]
        for attempt in attempts:
            assert _raises(IllegalMoveError, rules.apply, state, *attempt), attempt


def a_player_can_always_forfeit(sample: PlayedGame) -> None:
    for state, seat, *_ in sample.moves:
        if seat != CHANCE:
            faces = _throw(sample.rules, state, FORFEIT, Random(4))
            assert sample.rules.apply(state, seat, FORFEIT, faces) != state


def a_seat_sees_enough_to_move(sample: PlayedGame) -> None:
    rules = sample.rules
    for state, seat, *_ in sample.moves:
        if seat != CHANCE:
            seen = rules.seen_by(state, seat)
            assert list(rules.legal_moves(seen, seat)) == list(rules.legal_moves(state, seat))
            assert rules.seen_by(seen, seat) == seen


def a_finished_game_has_winners_and_takes_no_moves(sample: PlayedGame) -> None:
    rules, (_, last_seat, last_move, end) = sample.rules, sample.moves[-1]
    winners = rules.winners(end)
    assert winners and set(winners) <= set(range(rules.players))
    assert not any(rules.legal_moves(end, seat) for seat in range(CHANCE, rules.players))
    assert _raises(IllegalMoveError, rules.apply, end, last_seat, FORFEIT)
    assert _raises(IllegalMoveError, rules.apply, end, last_seat, last_move)
    for seat in range(rules.players):
        line = game_line(sample.treatment, 1, end, seat)
        assert line.reason == "score" or (line.reason == "lost") == (seat not in winners)


def a_game_ends_though_one_player_only_forfeits(sample: PlayedGame) -> None:
    random = sample.settings.computer("random")

    def player(state: Any, seat: int, chance: Random) -> str:
        return random(state, seat, chance) if seat else FORFEIT

    *_, last = _play(sample.rules, Random(5), player)
    assert sample.rules.winners(last.after)


def the_same_dice_replay_the_same_game(sample: PlayedGame) -> None:
    practice = sample.settings.for_practice()
    first, second = (
        list(_play(practice.rules, Random(6), practice.computer("random"))) for _ in "12"
    )
    assert first == second


def the_settings_name_their_computer_players(sample: PlayedGame) -> None:
    sample.settings.check_computer(sample.settings.default_computer)
    assert _raises(InputError, sample.settings.check_computer, "nonsense")


CHECKS = (
    exactly_the_awaited_seats_have_moves,
    any_legal_move_applies_and_changes_nothing_in_place,
    other_moves_seats_and_dice_are_refused,
    a_player_can_always_forfeit,
    a_seat_sees_enough_to_move,
    a_finished_game_has_winners_and_takes_no_moves,
    a_game_ends_though_one_player_only_forfeits,
    the_same_dice_replay_the_same_game,
    the_settings_name_their_computer_players,
)


def _throw(rules: Rules[Any], state: Any, move: str, chance: Random) -> list[int]:
    return chance.choices(faces_of(rules, state, move), k=rules.dice_needed(state, move))


def _play(rules: Rules[Any], chance: Random, player: Player[Any]) -> Iterator[Transition]:
    state = rules.start()
    for _ in range(_LONGEST_GAME):
        if not rules.movers(state):
            return
        seat = chance.choice(rules.movers(state))
        if seat == CHANCE:
            move = rules.legal_moves(state, seat)[0]
        else:
            move = player(rules.seen_by(state, seat), seat, chance)
        after = rules.apply(state, seat, move, _throw(rules, state, move, chance))
        yield Transition(state, seat, move, after)
        state = after
    raise AssertionError(f"The game did not end in {_LONGEST_GAME:,} moves.")


def _raises(error: type[Exception], function: Callable[..., Any], *arguments: Any) -> bool:
    try:
        function(*arguments)
    except error:
        return True
    return False
