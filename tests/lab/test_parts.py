"""People who go through several parts, in the live match."""

from design import pay
from lab import logs
from lab.live import monitor
from lab.record.session import Session
from lab.record.subject import Stage
from lab.texts import default_texts
from tests.lab.crowd import Crowd

MIXED = [{"label": "race"}, {"label": "coins", "game": "coins", "rows": 1, "prize": 2}]


def play_on(crowd, until=lambda: False, absent=()):
    def pass_quizzes():
        for person in crowd.people:
            if person.stage == Stage.QUIZ and person not in absent:
                crowd.take_quiz(person)
        return until()

    crowd.play(until=pass_quizzes, absent=absent)


def rows(table):
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def test_a_group_stays_together_through_parts_of_different_games():
    crowd = Crowd(
        8, parts=MIXED, order="counterbalanced", games=2, matching_group=4, practice_games=1
    )
    for _ in range(8):
        crowd.queue()
    play_on(crowd, until=lambda: any(person.part == 2 and person.game for person in crowd.people))
    before = crowd.views()
    crowd.restart()
    assert crowd.views() == before
    play_on(crowd)

    people = rows(logs.participants([crowd.live.state]))
    assert sorted(p["order"] for p in people) == ["coins > race"] * 4 + ["race > coins"] * 4
    assert {(p["outcome"], p["games_played"], p["quiz_tries"]) for p in people} == {
        ("completed", 4, 2)
    }
    assert sum(float(p["earnings"]) for p in people) == 8 * 5 + 8 * 1 + 8 * 2
    by_code = {p["participant"]: p for p in people}
    for game in ("race", "coins"):
        moves = [r for r in rows(logs.decisions([crowd.live.state], game)) if not r["practice"]]
        assert {row["game_number"] for row in moves} == {1, 2}
        for row in moves:
            person = by_code[row["participant"]]
            assert person["order"].split(" > ")[row["part"] - 1] == row["treatment"] == game
            assert row["cluster"] == person["cluster"]


def test_a_dropout_in_the_first_part_is_replaced_in_all():
    crowd = Crowd(2, "free_and_commit", order="fixed", games=2, turn_seconds=2, max_timeouts=1)
    gone, stayer = crowd.queue(), crowd.queue()
    play_on(crowd, absent=[gone])
    assert (gone.outcome, stayer.outcome, len(stayer.results)) == ("replaced", "completed", 4)
    assert [line.reason for line in gone.earnings(crowd.live.design)][1:] == ["replaced"] * 4
    assert {step.actor for step in crowd.game.steps} <= {"simulated", "computer"}


def test_one_who_never_reads_the_next_instructions_is_replaced_and_keeps_their_pay():
    crowd = Crowd(
        2, "free_and_commit", order="fixed", lobby_seconds=30, waiting_pay=6, quiz_tries=1
    )
    slow, quick = crowd.queue(), crowd.queue()
    crowd.play(until=lambda: slow.part == quick.part == 2)
    earned = pay.total(slow.results)
    crowd.take_quiz(quick, right=False)
    assert quick.stage == Stage.QUIZ
    crowd.take_quiz(quick)
    crowd.wait(25)
    assert crowd.view(quick)["lobby"] == {"waited": 25, "cap": 30, "in_group": True}
    assert monitor.monitor_view(crowd.live)["subjects"][0]["part"] == 2
    play_on(crowd, absent=[slow])
    assert (slow.outcome, quick.outcome, pay.total(slow.results)) == (
        "replaced",
        "completed",
        earned,
    )
    assert 30 <= quick.seconds_waited <= 32


def test_what_a_game_paid_outlasts_a_change_of_the_pay_rules(monkeypatch):
    crowd = Crowd(2)
    crowd.queue(), crowd.queue()
    crowd.play()
    crowd.hall.save()
    monkeypatch.setattr(pay, "game_line", lambda *_: pay.Line("won", 99))
    replayed = Session.replay(crowd.store.events("session"))
    assert sorted(pay.total(person.results) for person in replayed.subjects.values()) == [0, 1]


def test_an_older_session_borrows_the_texts_that_it_lacks():
    crowd = Crowd(2)
    state = crowd.live.state
    stored = next(iter(state.texts.values()))
    del stored["payout"]["total"]
    stored["payout"]["title"] = "Danke"
    state.complete_texts(lambda treatment: default_texts(state.design, treatment))
    words = state.texts_for(None)["payout"]
    assert (words["title"], words["total"]) == ("Danke", "Total")
