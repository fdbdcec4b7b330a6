"""The lobby: people who passed the quiz queue with others of their treatment.

Before each later part, they wait there for the rest of their matching group.
"""

from design import Treatment, matching, pay
from design.outcome import Outcome
from lab.live import dice, match
from lab.live.session import LiveSession
from lab.record.subject import Stage, Subject

READING_SECONDS = 180
"""After the door closes, nobody is sent home for this long while another reads the consent."""
JOINING_SECONDS = 30
"""A student waits this long for a classmate who has not even joined, and then plays a computer."""
_CHECKPOINT_SECONDS = 10
"""The wait is recorded this often, so a crash costs a subject at most this much paid time."""


def waited(live: LiveSession, subject: Subject) -> float:
    return live.waited.get(subject.code, subject.seconds_waited)


def waited_here(live: LiveSession, subject: Subject) -> float:
    return waited(live, subject) - subject.waited_elsewhere


def count_wait(live: LiveSession, subject: Subject, seconds: float) -> None:
    before = waited(live, subject)
    live.waited[subject.code] = before + seconds
    if int(before + seconds) > int(before):
        live.changed.add(subject.code)
    if before + seconds - subject.seconds_waited >= _CHECKPOINT_SECONDS:
        record_wait(live, subject)


def tick(live: LiveSession) -> None:
    passed, live.lobby_checked = live.clock.now - live.lobby_checked, live.clock.now
    lobby = [s for s in live.state.subjects.values() if s.stage == Stage.LOBBY]
    queues: dict[str, list[Subject]] = {}
    for subject in filter(live.present, lobby):
        count_wait(live, subject, passed)
        if subject.group is None:
            queues.setdefault(subject.treatment.label, []).append(subject)
        elif subject.stage == Stage.LOBBY:
            _regroup(live, subject)
    for queue in queues.values():
        _serve(live, queue[0].treatment, sorted(queue, key=lambda s: -waited_here(live, s)))


def release(live: LiveSession, subject: Subject, cause: str) -> None:
    """The paid way out for someone who gets no game."""
    record_wait(live, subject)
    outcome = Outcome.NO_PARTNER if subject.stage == Stage.LOBBY else Outcome.SENT_AWAY
    live.record("left", subject=subject.code, outcome=outcome, cause=cause)


def dismiss(live: LiveSession, subject: Subject, cause: str) -> None:
    """Ends someone's part early, wherever they are. They keep what they have earned."""
    if subject.outcome != Outcome.UNFINISHED or subject.stage == Stage.CONSENT:
        return
    if subject.group:
        match.replace(live, subject, cause)
    else:
        release(live, subject, cause)


def send_to_payment(live: LiveSession, subject: Subject, cause: str) -> None:
    """As `dismiss`, and also from the apps that follow the games."""
    live.held.pop(subject.code, None)
    if subject.outcome == Outcome.COMPLETED:
        live.record("excused", subject=subject.code)
    else:
        dismiss(live, subject, cause)


def _regroup(live: LiveSession, waiting: Subject) -> None:
    """Begins a later part. Whoever holds up the group past the lobby's cap is replaced."""
    assert waiting.group is not None
    alone = waiting.treatment.people_per_game == 1
    members = [waiting] if alone else [live.state.subjects[c] for c in waiting.group.members]
    for member in members:
        preparing = member.stage not in (Stage.LOBBY, Stage.GAMES, Stage.ENDED)
        # A student who comes back can join again, so a class need not wait for them.
        gone = live.design.is_class and live.has_gone(member)
        if preparing and (gone or 0 < live.design.lobby_seconds <= live.awaited_for(member)):
            match.replace(live, member, "slow between parts")
    staying = [member for member in members if not member.replaced]
    if all(member.stage == Stage.LOBBY and member.part == waiting.part for member in staying):
        for member in staying:
            record_wait(live, member)
            live.since[member] = live.clock.now
            live.record("advanced", subject=member.code, stage=Stage.GAMES)
        if alone:
            match.ready(live, waiting, 0)


def _serve(live: LiveSession, treatment: Treatment, queue: list[Subject]) -> None:
    cap, size = live.design.lobby_seconds, live.design.group_size(treatment)
    overdue = {subject for subject in queue if cap and waited_here(live, subject) >= cap}
    nobody_coming = not _others_expected(live, treatment, waited_here(live, queue[0]))
    if live.design.start_together:
        if not (nobody_coming or overdue):
            return
        queue = [subject for subject in live.state.subjects.values() if subject in set(queue)]
        live.chance(f"lobby/{len(live.state.groups)}").shuffle(queue)
    while len(queue) >= size:
        _form_group(live, treatment, queue[:size])
        queue = queue[size:]
    if nobody_coming or overdue.intersection(queue):
        # A smaller matching group is better than none. In a class, computers fill its tables.
        least = 1 if live.design.is_class else live.design.smallest_group(treatment)
        playable = len(queue) - len(queue) % least
        if playable:
            _form_group(live, treatment, queue[:playable])
        for subject in queue[playable:]:
            if (nobody_coming and not _still_reading(live)) or subject in overdue:
                release(live, subject, "cap" if subject in overdue else "left over")


def _others_expected(live: LiveSession, treatment: Treatment, seconds_waited: float) -> bool:
    state, design = live.state, live.design
    # A class has more places than students, and its teacher need not close the door.
    hopeful = not design.is_class or design.start_together or seconds_waited < JOINING_SECONDS
    if hopeful and not state.closed and len(state.subjects) < state.slots:
        return True
    leave_unseen = design.is_class or (state.closed and design.online)
    for subject in state.subjects.values():
        if subject.stage == Stage.CONSENT:
            coming = not state.closed
        elif not subject.group and (subject.assigned is treatment or design.start_together):
            away = subject.stage == Stage.LOBBY and not live.present(subject)
            coming = away or subject.stage not in (Stage.LOBBY, Stage.ENDED)
            coming &= not (leave_unseen and live.has_gone(subject))
        else:
            coming = False
        if coming:
            return True
    return False


def _still_reading(live: LiveSession) -> bool:
    """Whether someone may yet consent, and be a partner for the one who is left over.

    The wait is limited, because labs open browsers at seats where nobody comes to sit.
    """
    readers = (s for s in live.state.subjects.values() if s.stage == Stage.CONSENT)
    in_time = live.clock.now - live.closed_at < READING_SECONDS
    return in_time and not all(map(live.has_gone, readers))


def _form_group(live: LiveSession, treatment: Treatment, members: list[Subject]) -> None:
    chance = live.chance(f"group/{len(live.state.groups) + 1}")
    earlier = [group.parts for group in live.state.groups]
    parts = matching.sequence_for(live.design, treatment, earlier, chance)
    seating = chance
    if live.design.common_dice:
        # The dice go with the seat, so groups that share dice must also be seated alike.
        seating = live.chance(f"seating/{dice.count_groups(live.state.groups, treatment)}")
    rounds = [
        [[None if seat is None else members[seat].code for seat in table] for table in tables]
        for part in parts
        for tables in matching.schedule(part, len(members), seating)
    ]
    for subject in members:
        record_wait(live, subject)
        live.since[subject] = live.clock.now
    paid = {s.code: sorted(pay.drawn_games(live.design, parts, chance)) for s in members}
    starts = [start for part in parts for start in matching.starts(part, seating)]
    drawn = {"rounds": rounds, "starts": starts if any(starts) else []}
    live.record("matched", paid_games=paid, parts=[part.label for part in parts], **drawn)
    if len(members) == 1:
        match.ready(live, members[0], 0)


def record_wait(live: LiveSession, subject: Subject) -> None:
    if (seconds := int(waited(live, subject))) > subject.seconds_waited:
        live.record("waited", subject=subject.code, seconds=seconds)
