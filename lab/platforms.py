"""What each recruiting platform puts in its link, and where its subjects finish."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from design import Design
from design.outcome import Outcome

MTURK_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
_ID = re.compile(r"[A-Za-z0-9][\w.@+-]{0,99}", re.ASCII)


class Platform(NamedTuple):
    person: tuple[str, ...]
    """The names under which the person's id may come."""
    assignment: tuple[str, ...]
    query: str
    """What the researcher's link ends in."""


PLATFORMS = {
    "prolific": Platform(
        ("PROLIFIC_PID", "participant_label"),
        ("SESSION_ID",),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ),
    "mturk": Platform(("workerId",), ("assignmentId",), ""),
    "generic": Platform(("id", "participantId", "participant_label"), ("assignmentId",), "?id="),
}


def is_id(text: str) -> bool:
    """Ids go into payment files, where a comma or a line break could add a payment."""
    return _ID.fullmatch(text) is not None


def identify(platform: str, query: Mapping[str, str]) -> tuple[str, str] | None:
    """The person's id and their submission's, or None if the link does not hold valid ones."""
    given = {name.casefold(): value.strip() for name, value in query.items()}
    person, assignment = (
        next(filter(None, (given.get(name.casefold()) for name in names)), "")
        for names in PLATFORMS[platform][:2]
    )
    if not is_id(assignment):
        assignment = ""
    complete = is_id(person) and (assignment or platform != "mturk")
    return (person, assignment) if complete else None


def completion_url(design: Design, outcome: Outcome) -> str:
    code = design.completion_codes.get(outcome)
    if outcome not in design.completion_urls and design.platform == "prolific" and code:
        return f"https://app.prolific.com/submissions/complete?cc={quote(code, safe='')}"
    return design.completion_urls.get(outcome, "")
