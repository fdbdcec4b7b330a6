"""A session in a few numbers: its progress, who left in each treatment, and its cost."""

from collections import Counter
from typing import TypedDict

from design import pay
from design.outcome import Outcome
from lab.live.monitor import is_done
from lab.record.session import Session


class Summary(TypedDict):
    """Plain data, since an old session's is made in another process."""

    code: str
    config: str
    created: float
    demo: bool
    platform: str
    marks: list[str]
    places: int
    came: int
    done: int
    cost: str
    outcomes: dict[str, dict[str, int]]
    """For each treatment that people begin with, how many have each outcome."""
    declined: int


def summarise(session: Session) -> Summary:
    design, people = session.design, session.subjects.values()
    outcomes: dict[str, Counter[str]] = {arm.label: Counter() for arm in design.first_treatments}
    for person in people:
        if person.assigned:
            outcomes[person.assigned.label][person.outcome] += 1
    cost = sum((pay.total(person.earnings(design)) for person in people), pay.ZERO)
    marks = {
        "simulated subjects": session.simulated or any(person.simulated for person in people),
        "rehearsal": session.rehearsal,
        "paused": session.paused,
        "deleted": session.deleted,
    }
    return Summary(
        code=session.code,
        config=session.config_name,
        created=session.created,
        demo=session.demo,
        platform=design.platform,
        marks=[mark for mark, applies in marks.items() if applies],
        places=session.slots,
        came=len(people),
        done=sum(is_done(session, person) for person in people),
        cost=design.currency + design.written(cost),
        outcomes={label: dict(counts) for label, counts in outcomes.items()},
        declined=sum(person.outcome == Outcome.DECLINED for person in people),
    )
