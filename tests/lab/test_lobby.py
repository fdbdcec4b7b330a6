from decimal import Decimal

from design import pay
from lab.live import admission, lobby, monitor
from lab.live.session import GONE, SILENCE
from lab.quiz import right_answers
from tests.lab.crowd import Crowd


def groups(crowd):
    return [sorted(group.members) for group in crowd.live.state.groups]


def test_people_are_matched_only_after_the_quiz_and_within_their_treatment():
    crowd = Crowd(40, "free_vs_commit", platform="prolific")
    reading = crowd.arrive()
    admission.consent(crowd.live, reading, agreed=True)
    assert reading.assigned is not None
    people = [crowd.queue() for _ in range(11)]
    crowd.wait()
    assert reading.group is None
    assert len(groups(crowd)) == 5
    assert all(
        person.treatment is crowd.live.state.subjects[code].treatment
        for person in people
        if person.group
        for code in person.group.members
    )


def test_someone_who_has_gone_is_not_matched_and_earns_nothing_meanwhile():
    crowd = Crowd(10, platform="prolific", waiting_pay="0.60")
    gone = crowd.queue()
    crowd.wait(20)
    crowd.away.add(gone)
    crowd.wait(100)
    second, third = crowd.queue(), crowd.queue()
    crowd.wait()
    assert groups(crowd) == [[second.code, third.code]]
    assert 20 <= crowd.view(gone)["lobby"]["waited"] <= 20 + SILENCE


def test_the_cap_is_a_paid_way_out():
    crowd = Crowd(10, platform="prolific", lobby_seconds=120, waiting_pay="0.10")
    person = crowd.queue()
    crowd.wait(119)
    assert person.stage == "lobby"
    crowd.wait()
    assert person.outcome == "no_partner"
    assert pay.total(person.earnings(crowd.live.design)) == Decimal("5.20")


def test_a_lab_starts_with_those_who_came():
    crowd = Crowd(24, matching_group=4)
    people = [crowd.queue() for _ in range(7)]
    empty_seat = crowd.arrive()
    crowd.wait(3)
    assert [len(group) for group in groups(crowd)] == [4]
    monitor.command(crowd.live, {"type": "close"})
    crowd.wait()
    assert [len(group) for group in groups(crowd)] == [4, 2]
    for _ in range(lobby.READING_SECONDS - 1):
        assert "no_partner" not in [person.outcome for person in people]
        crowd.wait()
    assert [person.outcome for person in people].count("no_partner") == 1
    assert empty_seat.earnings(crowd.live.design) == ()


def test_starting_together_waits_for_the_slowest_reader():
    crowd = Crowd(4, start_together=True)
    for _ in range(3):
        crowd.queue()
    crowd.wait(3)
    assert groups(crowd) == []
    crowd.queue()
    crowd.wait()
    assert len(groups(crowd)) == 2


def test_a_restart_keeps_the_time_waited():
    crowd = Crowd(10, platform="prolific")
    crowd.queue()
    crowd.wait(45)
    crowd.restart()
    assert crowd.view(crowd.people[0])["lobby"]["waited"] == 40


def test_a_repeated_quiz_form_costs_one_try_and_the_last_try_ends_the_study():
    crowd = Crowd(2, platform="prolific")
    person = crowd.arrive()
    admission.consent(crowd.live, person, agreed=True)
    form = {f"answer_{name}": "-1" for name in crowd.live.state.texts_for(person)["quiz"]}
    for _ in range(2):
        admission.answer_quiz(crowd.live, person, form | {"tries": "0"})
    admission.answer_quiz(crowd.live, person, {"tries": "1"})
    assert (len(person.quiz), person.stage) == (1, "quiz")
    crowd.take_quiz(person, right=False)
    assert person.outcome == "failed_quiz"


def test_closing_the_door_leaves_time_for_one_who_is_reading_the_consent():
    crowd = Crowd(24)
    quick, slow = crowd.queue(), crowd.arrive()
    crowd.live.record("closed", closed=True)
    crowd.wait(100)
    admission.consent(crowd.live, slow, agreed=True)
    crowd.take_quiz(slow)
    crowd.wait()
    assert groups(crowd) == [[quick.code, slow.code]]


def test_behind_a_closed_door_nobody_waits_for_those_who_have_left():
    crowd = Crowd(24, platform="prolific")
    lone, left_in_quiz, left_in_consent = crowd.queue(), crowd.arrive(), crowd.arrive()
    admission.consent(crowd.live, left_in_quiz, agreed=True)
    crowd.away |= {left_in_quiz, left_in_consent}
    crowd.live.record("closed", closed=True)
    crowd.wait(int(GONE) + 2)
    assert lone.outcome == "no_partner"


def test_someone_sent_to_payment_from_the_quiz_did_not_lack_a_partner():
    crowd = Crowd(2)
    admission.consent(crowd.live, person := crowd.arrive(), agreed=True)
    monitor.command(crowd.live, {"type": "remove", "subject": person.code})
    assert (person.outcome, pay.total(person.earnings(crowd.live.design))) == ("sent_away", 5)


def test_on_prolific_a_typed_answer_or_one_try_sends_nobody_away():
    crowd = Crowd(2, platform="prolific", quiz_tries=1)
    admission.consent(crowd.live, person := crowd.arrive(), agreed=True)
    right = right_answers(crowd.live.state.texts_for(person)["quiz"])
    for tries in "012":
        admission.answer_quiz(crowd.live, person, right | {"answer_goal": "-1", "tries": tries})
    crowd.take_quiz(person, right=False)
    assert (len(person.quiz), person.stage) == (4, "quiz")
    crowd.take_quiz(person, right=False)
    assert person.outcome == "failed_quiz"
