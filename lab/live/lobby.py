"""The lobby: people who passed the quiz queue with others of their treatment."""

from design import Treatment, matching, pay
from design.outcome import Outcome
from lab.live import match
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject

_CHECKPOINT_SECONDS = 10
"""The wait is recorded this often, so a crash costs a subject at most this much paid time."""


def waited(live: LiveSession, subject: Subject) -> float:
    return live.waited.get(subject.code, subject.seconds_waited)


def tick(live: LiveSession) -> None:
    passed, live.lobby_checked = live.clock.now - live.lobby_checked, live.clock.now
    lobby = [s for s in live.state.subjects.values() if s.stage == Stage.LOBBY]
    queues: dict[str, list[Subject]] = {}
    for subject in filter(live.present, lobby):
        before = waited(live, subject)
        live.waited[subject.code] = before + passed
        if int(before + passed) > int(before):
            live.changed.add(subject.code)
        if before + passed - subject.seconds_waited >= _CHECKPOINT_SECONDS:
            _record_wait(live, subject)
        queues.setdefault(subject.treatment.label, []).append(subject)
    for queue in queues.values():
        _serve(live, queue[0].treatment, sorted(queue, key=lambda s: -waited(live, s)))


def release(live: LiveSession, subject: Subject, cause: str) -> None:
    """The paid way out for someone who gets no game."""
    _record_wait(live, subject)
    live.record("left", subject=subject.code, outcome=Outcome.NO_PARTNER, cause=cause)


def _serve(live: LiveSession, treatment: Treatment, queue: list[Subject]) -> None:
    cap, size = live.design.lobby_seconds, treatment.group_size
    overdue = {subject for subject in queue if cap and waited(live, subject) >= cap}
    nobody_coming = not _others_expected(live, treatment)
    if live.design.start_together:
        if not (nobody_coming or overdue):
            return
        queue = [subject for subject in live.state.subjects.values() if subject in set(queue)]
        live.chance(f"lobby/{len(live.state.groups)}").shuffle(queue)
    while len(queue) >= size:
        _form_group(live, treatment, queue[:size])
        queue = queue[size:]
    if nobody_coming or overdue.intersection(queue):
        # A smaller matching group is better than none.
        playable = len(queue) - len(queue) % treatment.people_per_game
        if playable:
            _form_group(live, treatment, queue[:playable])
        for subject in queue[playable:]:
            if nobody_coming or subject in overdue:
                release(live, subject, "cap" if subject in overdue else "left over")


def _others_expected(live: LiveSession, treatment: Treatment) -> bool:
    state = live.state
    if not state.closed and len(state.subjects) < state.slots:
        return True
    for subject in state.subjects.values():
        if subject.stage == Stage.CONSENT:
            coming = not state.closed
        elif subject.assigned is treatment or live.design.start_together:
            away = subject.stage == Stage.LOBBY and not live.present(subject)
            coming = away or subject.stage in (Stage.QUIZ, Stage.PRACTICE)
        else:
            coming = False
        if coming:
            return True
    return False


def _form_group(live: LiveSession, treatment: Treatment, members: list[Subject]) -> None:
    chance = live.chance(f"group/{len(live.state.groups) + 1}")
    rounds = [
        [[None if seat is None else members[seat].code for seat in table] for table in tables]
        for tables in matching.schedule(treatment, len(members), chance)
    ]
    for subject in members:
        _record_wait(live, subject)
        live.since[subject] = live.clock.now
    paid = {subject.code: sorted(pay.drawn_games(treatment, chance)) for subject in members}
    live.record("matched", paid_games=paid, rounds=rounds)
    if len(members) == 1:
        match.ready(live, members[0], 0)


def _record_wait(live: LiveSession, subject: Subject) -> None:
    if (seconds := int(waited(live, subject))) > subject.seconds_waited:
        live.record("waited", subject=subject.code, seconds=seconds)
