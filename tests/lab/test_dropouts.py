from design import pay
from lab import logs
from lab.live import computers, match, monitor
from tests.lab.crowd import Crowd


def seated(people, **settings):
    crowd = Crowd(people, matching_group=people, **settings)
    for _ in range(people):
        crowd.queue()
    crowd.wait()
    return crowd


def test_a_group_outlasts_two_leavers_who_win_nothing():
    crowd = seated(4, games=6, goal=30, turn_seconds=5, max_timeouts=2)
    leavers, stayers = crowd.people[:2], crowd.people[2:]
    crowd.play(absent=leavers)
    assert [person.outcome for person in crowd.people] == ["replaced"] * 2 + ["completed"] * 2
    assert all(pay.total(person.earnings(crowd.live.design)) == 5 for person in leavers)
    assert all(len(person.results) == 6 for person in stayers)
    table = logs.decisions([crowd.live.state], "race")
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    for person in leavers:
        marks = [(r["actor"], r["stand_in"]) for r in rows if r["participant"] == person.code]
        assert marks[:2] == [("timeout", 0)] * 2
        assert set(marks[2:]) == {("computer", 1)}


def test_a_leaver_keeps_the_prizes_won_before():
    crowd = seated(2, games=20)
    crowd.play(until=lambda: all(len(person.results) == 6 for person in crowd.people))
    leaver = crowd.people[0]
    before = pay.total(leaver.earnings(crowd.live.design))
    assert before > 5
    monitor.command(crowd.live, {"type": "remove", "subject": leaver.code})
    crowd.play()
    assert pay.total(leaver.earnings(crowd.live.design)) == before
    assert crowd.people[1].outcome == "completed"


def test_downtime_is_charged_to_nobody():
    crowd = seated(2, turn_seconds=10)
    crowd.play_moves(1)
    crowd.wait(9)
    crowd.seconds += 3600
    crowd.restart()
    crowd.away = set(crowd.people)
    crowd.wait(int(match.RETURN_GRACE) - 1)
    assert [person.timeouts for person in crowd.people] == [0, 0]
    crowd.wait(3)
    assert sum(person.timeouts for person in crowd.people) == 1


def test_a_stalled_server_is_charged_to_nobody():
    crowd = seated(2, turn_seconds=10)
    crowd.play_moves(1)
    crowd.seconds += 3600
    crowd.wait()
    assert [person.timeouts for person in crowd.people] == [0, 0]


def test_a_stand_in_that_fails_holds_up_only_its_own_table_and_tries_again(monkeypatch):
    def out_of_memory(settings, strategy):
        raise MemoryError

    with monkeypatch.context() as short:
        short.setattr(computers, "_rehearsed", out_of_memory)
        crowd = seated(4, goal=100, computer="hold at 7", turn_seconds=5, max_timeouts=100)
        crowd.play_moves(0)
        monitor.command(crowd.live, {"type": "remove", "subject": crowd.people[0].code})
        crowd.wait(80)
        faults = [game["fault"] for game in monitor.monitor_view(crowd.live)["games"]]
        assert set(faults) == {None, "MemoryError()"}
        assert sum(person.timeouts for person in crowd.people) >= 10
    crowd.play()
    assert [person.outcome for person in crowd.people].count("completed") == 3


def test_a_game_that_only_computers_are_left_in_is_abandoned():
    crowd = Crowd(1, "against_computer", goal=1000, computer="hold at 1000")
    person = crowd.queue()
    crowd.play_moves(0)
    monitor.command(crowd.live, {"type": "remove", "subject": person.code})
    length = crowd.live.state.length
    crowd.wait(3)
    crowd.restart()
    assert (crowd.live.state.running, crowd.live.state.length) == ({}, length + 1)


def test_a_move_made_in_time_may_still_be_on_its_way():
    crowd = seated(2, turn_seconds=4)
    crowd.play_moves(0)
    mover = crowd.awaited[0]
    crowd.live.round_trips[mover.code] = 1.2
    crowd.wait(5)
    assert crowd.send(mover, *crowd.message(mover)) and not mover.timeouts


def test_every_treatment_has_as_long_to_come_back_from_the_lobby():
    crowd = Crowd(4, "unhurried_vs_hurried")
    people = [crowd.queue() for _ in range(4)]
    crowd.wait()
    assert len({person.treatment.label for person in people}) == 2
    assert len({match.seconds_left(crowd.live, person, person) for person in people}) == 1
