"""How every game behaves in the live match, from its first page to its audited log."""

import json
from pathlib import Path

import pytest

from analysis import read_log
from design import pay
from design.outcome import Outcome
from lab.live import admission, monitor
from lab.quiz import right_answers
from lab.record.subject import Stage
from lab.study.export import export
from solver.rules import CHANCE, FORFEIT
from tests.contract.sitting import Sitting


@pytest.fixture
def sit(treatment, apps):
    sittings = []

    def start(**settings):
        sittings.append(Sitting(treatment.game, **settings))
        return sittings[-1]

    yield start
    for sitting in sittings:
        sitting.hall.close()


def moves(game):
    return [(step.seat, step.move, step.faces) for step in game.steps]


def check_log(sitting, folder):
    """The analysis accepts the export, and finds in it each move with its actor."""
    export([sitting.live.state], folder)
    games = sitting.live.state.games.values()
    played = [step.actor for game in games for step in game.steps if step.seat != CHANCE]
    assert sorted(read_log(folder)["actor"]) == sorted(played)


def test_the_app_has_a_board_for_the_browser(treatment, apps, sit):
    app = treatment.game.app
    static = Path(apps[app].__file__).parent / "static" / app
    assert {"board.js", "board.css"} <= {file.name for file in static.iterdir()}
    assert "board" in sit().live.state.texts_for(None)


def test_people_go_from_consent_through_practice_to_their_pay(sit, tmp_path):
    sitting = sit(onboarding=True, games=2, show_up_fee=3)
    for person in sitting.people:
        admission.consent(sitting.live, person, agreed=True)
        answers = right_answers(sitting.live.state.texts_for(person)["quiz"])
        admission.answer_quiz(sitting.live, person, answers | {"tries": "0"})
        assert person.stage == Stage.PRACTICE
    sitting.play()

    games = sitting.live.state.games.values()
    paid = [game for game in games if not game.practice]
    assert (len(paid), len(games)) == (2, 2 + len(sitting.people))
    for person in sitting.people:
        due = [
            pay.game_line(sitting.treatment, game.number, game.state, game.seats.index(person.code))
            for game in paid
        ]
        assert person.outcome == Outcome.COMPLETED
        assert pay.total(person.earnings(sitting.live.design)) == 3 + pay.total(due)
    check_log(sitting, tmp_path)


def test_every_page_and_the_monitor_can_show_the_game_as_it_goes(sit):
    sitting = sit()
    shown = []

    def look():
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


def test_only_a_legal_move_in_turn_is_taken_and_only_once(sit):
    sitting = sit()
    for made in range(4):
        sitting.play_moves(made)
        mover = sitting.awaited[0]
        game, count, move = message = sitting.message(mover)
        refused = [("another game", count, move), (game, count - 1, move), (game, count + 1, move)]
        refused += [(game, count, other) for other in (FORFEIT, "nonsense", None, 1, [move], {})]
        assert not any(sitting.send(mover, *wrong) for wrong in refused)
        for other in set(sitting.people) - set(sitting.awaited):
            assert not sitting.send(other, game, sitting.view(other)["game"]["count"], move)
        assert sitting.send(mover, *message)
        assert not sitting.send(mover, *message)


def test_a_pause_stops_moves_and_the_clock(sit):
    sitting = sit(turn_seconds=5)
    sitting.play_moves(2)
    mover, before = sitting.awaited[0], moves(sitting.game)
    monitor.command(sitting.live, {"type": "pause"})
    sitting.wait(10)
    assert not sitting.send(mover, *sitting.message(mover))
    monitor.command(sitting.live, {"type": "resume"})
    sitting.wait(4)
    assert moves(sitting.game) == before
    sitting.wait(1)
    assert mover.timeouts == 1


def test_a_restart_changes_no_page_and_no_die(sit):
    steady, restarted = sit(), sit()
    for made in (1, 2, 3, 4):
        restarted.play_moves(made)
        before = restarted.views()
        restarted.restart()
        assert restarted.views() == before
    steady.play()
    restarted.play()
    assert moves(restarted.game) == moves(steady.game)


def test_a_move_shows_at_once_unless_others_have_yet_to_make_theirs(sit):
    """Two sessions differ in one move. A rival can tell them apart only if it is public."""
    twins, views = (sit(), sit()), []
    for choice, sitting in enumerate(twins):
        sitting.play(
            until=lambda s=sitting: s.awaited and len(s.view(s.awaited[0])["game"]["legal"]) > 1
        )
        mover, *sealed_from = sitting.awaited
        game = sitting.view(mover)["game"]
        assert sitting.send(mover, game["id"], game["count"], game["legal"][-choice])
        views.append({person.code: sitting.view(person) for person in sitting.people})
    unaware = {code for code in views[0] if views[0][code] == views[1][code]}
    assert unaware == {person.code for person in sealed_from}


def test_the_clock_forfeits_and_then_a_computer_stands_in(sit, tmp_path):
    sitting = sit(games=2, turn_seconds=2, max_timeouts=2)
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
    check_log(sitting, tmp_path)


def test_a_computer_rival_is_disclosed_and_plays_its_seats(sit, tmp_path):
    sitting = sit(opponent="computer")
    (person,) = sitting.people
    sitting.play_moves(0)
    rivals = len(sitting.game.seats) - 1
    assert sorted(sitting.view(person)["game"]["seats"]) == ["computer"] * rivals + ["you"]
    instructions = sitting.live.state.texts_for(person)["instructions"]
    assert ("against a **computer**" in instructions) == bool(rivals)
    sitting.play()
    own = sitting.game.seats.index(person.code)
    for step in sitting.game.steps:
        assert step.actor == {own: "simulated", CHANCE: "chance"}.get(step.seat, "computer")
    assert person.outcome == Outcome.COMPLETED
    check_log(sitting, tmp_path)
