"""How every game behaves in the live match, from its first page to its audited log."""

import json
from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from analysis import read_log
from design import Design, Treatment, pay
from design.games import type_of
from design.games.base import GAMES_APP
from design.outcome import Outcome
from lab import logs
from lab.contract.sitting import Sitting
from lab.live import admission, match, monitor
from lab.quiz import right_answers
from lab.record.subject import Stage
from lab.study.export import export
from solver.rules import CHANCE, FORFEIT

Sit = Callable[..., Sitting]
"""Starts a session of the game, with just enough people for one table, and these settings."""

_ENOUGH_GAMES = 6
"""A game may be over after one move."""
_MOVES_COMPARED = 60
_CHOICES_COMPARED = 3


def run(check: Callable[[Sit], None], treatment: Treatment, study: Path | None) -> None:
    sittings: list[Sitting] = []

    def sit(**settings: Any) -> Sitting:
        plain = {"games": 1, "onboarding": False, "computer": "random", "computer_seconds": 0}
        plain["show_winner"] = "at once"
        design = Design.from_config(treatment.game.for_config() | plain | settings, study)
        sittings.append(Sitting(design, design.block_size, study))
        for _ in range(design.block_size):
            sittings[-1].arrive()
        return sittings[-1]

    try:
        check(sit)
    finally:
        for sitting in sittings:
            sitting.hall.close()


def the_game_has_a_board_and_instructions(sit: Sit) -> None:
    sitting = sit()
    game = sitting.treatment.game
    if game.app == GAMES_APP:
        assert (type_of(game).folder / "static" / "board.js").exists()
        assert (type_of(game).folder / "texts.toml").exists()
    assert sitting.live.state.texts_for(None)["instructions"]


def people_go_from_consent_through_practice_to_their_pay(sit: Sit) -> None:
    sitting = sit(onboarding=True, games=2, show_up_fee=3)
    for person in sitting.people:
        admission.consent(sitting.live, person, agreed=True)
        answers = right_answers(sitting.live.state.texts_for(person)["quiz"])
        admission.answer_quiz(sitting.live, person, answers | {"tries": "0"})
        assert person.stage == Stage.PRACTICE
    sitting.play()

    games = sitting.live.state.games.values()
    paid = [game for game in games if not game.practice]
    assert len(paid) == len(games) - len(sitting.people) == sitting.treatment.games
    for person in sitting.people:
        due = [
            pay.game_line(
                sitting.treatment, game.number, game.last_state, game.seats.index(person.code)
            )
            for game in paid
        ]
        assert person.outcome == Outcome.COMPLETED
        assert pay.total(person.earnings(sitting.live.design)) == 3 + pay.total(due)
    _check_log(sitting)


def every_page_and_the_monitor_can_show_the_game_as_it_goes(sit: Sit) -> None:
    sitting = sit()
    shown: list[dict[str, Any]] = []

    def look() -> None:
        # A view holds the whole history, so a long game is sampled after its opening.
        if sitting.awaited and (steps := len(sitting.game.steps)) > 40 and steps % 23:
            return
        for view in sitting.views():
            assert sitting.live.state.seed not in json.dumps(view)
            if game := view.get("game"):
                assert bool(game["legal"]) == (game["seat"] in game["awaited"])
                assert CHANCE not in game["awaited"]
                shown.append(game)
        for row in monitor.monitor_view(sitting.live)["games"]:
            assert row["score"] and row["awaited"]

    sitting.play(until=look)
    assert shown[-1]["over"] and shown[-1]["winners"]
    assert shown[-1]["board"] != shown[0]["board"]
    assert len(shown[-1]["steps"]) == len(sitting.game.steps)


def only_a_legal_move_in_turn_is_taken_and_only_once(sit: Sit) -> None:
    sitting = sit(games=_ENOUGH_GAMES)
    for made in range(4):
        sitting.play_moves(made)
        mover = sitting.awaited[0]
        game, count, move = message = sitting.message(mover)
        refused: list[tuple[Any, ...]] = [
            ("another game", count, move),
            (game, count - 1, move),
            (game, count + 1, move),
        ]
        no_moves: list[Any] = [FORFEIT, "nonsense", None, 1, [move], {}]
        refused += [(game, count, other) for other in no_moves]
        assert not any(sitting.send(mover, *wrong) for wrong in refused)
        for other in set(sitting.people) - set(sitting.awaited):
            assert not sitting.send(other, game, sitting.view(other)["game"]["count"], move)
        assert sitting.send(mover, *message)
        assert not sitting.send(mover, *message)


def a_pause_stops_moves_and_the_clock(sit: Sit) -> None:
    sitting = sit(games=_ENOUGH_GAMES, turn_seconds=5)
    sitting.play_moves(2)
    mover, before = sitting.awaited[0], _moves(sitting)
    monitor.command(sitting.live, {"type": "pause"})
    sitting.wait(10)
    assert not sitting.send(mover, *sitting.message(mover))
    monitor.command(sitting.live, {"type": "resume"})
    sitting.wait(4)
    assert _moves(sitting) == before
    sitting.wait(1 + ceil(match.LINE_GRACE[0]))
    assert mover.timeouts == 1


def a_restart_changes_no_page_and_no_die(sit: Sit) -> None:
    steady, restarted = sit(games=_ENOUGH_GAMES), sit(games=_ENOUGH_GAMES)
    for made in (1, 2, 3, 4):
        restarted.play_moves(made)
        before = restarted.views()
        restarted.restart()
        assert restarted.views() == before
    for sitting in (steady, restarted):
        sitting.play_moves(_MOVES_COMPARED)
    assert _moves(restarted) == _moves(steady)


def a_page_is_told_what_its_seat_may_know_and_nothing_else(sit: Sit) -> None:
    """Two sessions differ in one move. A page tells them apart only if `seen_by` does."""
    for earlier in range(_CHOICES_COMPARED):
        twins = sit(games=_ENOUGH_GAMES), sit(games=_ENOUGH_GAMES)
        for choice, sitting in enumerate(twins):
            for _ in range(earlier + 1):
                sitting.play_moves(sitting.moves_made + bool(sitting.moves_made))
                sitting.play(until=partial(_has_a_choice, sitting))
            if not sitting.awaited:
                return
            mover, *sealed_from = sitting.awaited
            game = sitting.view(mover)["game"]
            assert sitting.send(mover, game["id"], game["count"], game["legal"][-choice])
        for seat, code in (each for each in enumerate(twins[0].game.seats) if each[1]):
            states = [twin.game.rules.seen_by(twin.game.state, seat) for twin in twins]
            views = [twin.view(twin.live.state.subjects[code or ""]) for twin in twins]
            same_dice = twins[0].game.steps[-1].faces == twins[1].game.steps[-1].faces
            if code in [person.code for person in sealed_from]:
                assert views[0] == views[1], "A sealed move is shown. Hide it in seen_by."
            elif states[0] != states[1]:
                assert views[0] != views[1], "A move that is no secret is not shown."
            elif same_dice and twins[0].game.state != twins[1].game.state and code != mover.code:
                assert views[0] == views[1], "A page is sent what seen_by hides."


def the_clock_forfeits_and_then_a_computer_stands_in(sit: Sit) -> None:
    sitting = sit(games=3, turn_seconds=2, max_timeouts=2)
    sitting.play_moves(0)
    gone, *others = sitting.people
    sitting.play(until=lambda: gone.replaced, absent=[gone])
    assert gone.timeouts == 2
    for other in others:
        assert sitting.view(other)["game"]["seats"].count("stand_in") == 1
    sitting.play(absent=[gone])

    games = sitting.live.state.games.values()
    actors = [s.actor for g in games for s in g.steps if s.seat == g.seats.index(gone.code)]
    assert actors[:2] == ["timeout"] * 2
    assert set(actors[2:]) <= {"computer"}
    assert [other.outcome for other in others] == [Outcome.COMPLETED] * len(others)
    assert gone.earnings(sitting.live.design)[-1].reason == "replaced"
    _check_log(sitting)


def a_computer_rival_is_disclosed_and_plays_its_seats(sit: Sit) -> None:
    sitting = sit(opponent="computer")
    (person,) = sitting.people
    sitting.play_moves(0)
    rivals = len(sitting.game.seats) - 1
    assert sorted(sitting.view(person)["game"]["seats"]) == ["computer"] * rivals + ["you"]
    instructions = sitting.live.state.texts_for(person)["instructions"]
    assert ("a **computer" in instructions) == bool(rivals)
    sitting.play()
    own = sitting.game.seats.index(person.code)
    for step in sitting.game.steps:
        assert step.actor == {own: "simulated", CHANCE: "chance"}.get(step.seat, "computer")
    assert person.outcome == Outcome.COMPLETED
    _check_log(sitting)


CHECKS = (
    the_game_has_a_board_and_instructions,
    people_go_from_consent_through_practice_to_their_pay,
    every_page_and_the_monitor_can_show_the_game_as_it_goes,
    only_a_legal_move_in_turn_is_taken_and_only_once,
    a_pause_stops_moves_and_the_clock,
    a_restart_changes_no_page_and_no_die,
    a_page_is_told_what_its_seat_may_know_and_nothing_else,
    the_clock_forfeits_and_then_a_computer_stands_in,
    a_computer_rival_is_disclosed_and_plays_its_seats,
)


def _has_a_choice(sitting: Sitting) -> bool:
    return bool(sitting.awaited) and len(sitting.view(sitting.awaited[0])["game"]["legal"]) > 1


def _moves(sitting: Sitting) -> list[tuple[int, str, tuple[int, ...]]]:
    games = sitting.live.state.games.values()
    return [(step.seat, step.move, step.faces) for game in games for step in game.steps]


def _check_log(sitting: Sitting) -> None:
    """The analysis accepts the export, and finds in it each move with its actor."""
    table = logs.decisions([sitting.live.state], sitting.treatment.game.name)
    played = [row[table.columns.index("actor")] for row in table.rows]
    games = sitting.live.state.games.values()
    assert set(played) == {s.actor for game in games for s in game.steps if s.seat != CHANCE}
    with TemporaryDirectory() as folder:
        export([sitting.live.state], Path(folder))
        assert sorted(read_log(folder, study=sitting.hall.study)["actor"]) == sorted(played)
