"""What each recruiting platform puts in its link, and where its subjects finish."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from design import Design
from design.outcome import Outcome

MTURK_PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
_ID = re.compile(r"[A-Za-z0-9][\w.@+-]{0,99}", re.ASCII)


class Identity(NamedTuple):
    """Who a link says that someone is. Without a platform, all is empty."""

    person: str = ""
    assignment: str = ""
    """The platform's id of their submission."""
    study: str = ""


class Platform(NamedTuple):
    person: tuple[str, ...]
    """The names under which the person's id may come."""
    assignment: tuple[str, ...]
    study: tuple[str, ...]
    query: str
    """What the researcher's link ends in."""


PLATFORMS = {
    "prolific": Platform(
        ("PROLIFIC_PID", "participant_label"),
        ("SESSION_ID",),
        ("STUDY_ID",),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ),
    "mturk": Platform(("workerId",), ("assignmentId",), ("hitId",), ""),
    "generic": Platform(
        ("id", "participantId", "participant_label"), ("assignmentId",), ("projectId",), "?id="
    ),
}


def is_id(text: str) -> bool:
    """Ids go into payment files, where a comma or a line break could add a payment."""
    return _ID.fullmatch(text) is not None


def identify(platform: str, query: Mapping[str, str]) -> Identity | None:
    """None if the link does not hold the ids that the platform must give."""
    given = {name.casefold(): value.strip() for name, value in query.items()}
    found = (
        next(filter(None, (given.get(name.casefold()) for name in names)), "")
        for names in PLATFORMS[platform][:3]
    )
    who = Identity(*(text if is_id(text) else "" for text in found))
    return who if who.person and (who.assignment or platform != "mturk") else None


def completion(design: Design, outcome: Outcome, person: str) -> tuple[str, str]:
    """The code and the return address for this outcome. Either can be empty."""
    codes, urls = design.completion_codes, design.completion_urls
    if outcome == Outcome.SENT_AWAY and outcome not in codes | urls:
        outcome = Outcome.NO_PARTNER
    code = codes.get(outcome, "")
    if outcome not in urls and design.platform == "prolific" and code:
        return code, f"https://app.prolific.com/submissions/complete?cc={quote(code, safe='')}"
    return code, urls.get(outcome, "").replace("{id}", quote(person, safe=""))
