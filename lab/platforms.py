"""What each recruiting platform puts in its link, and where its subjects finish."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from design import Design
from design.outcome import Outcome

# Ids go into payment files, where a comma or a line break could add a payment.
_ANY_ID = r"[A-Za-z0-9][\w.@+-]{0,99}"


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
    form: str = _ANY_ID
    """What its ids look like."""


PLATFORMS = {
    "prolific": Platform(
        ("PROLIFIC_PID", "participant_label"),
        ("SESSION_ID",),
        ("STUDY_ID",),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        "[0-9a-fA-F]{24}",
    ),
    "sona": Platform(("id", "survey_code", "participant_label"), (), (), "?id=%SURVEY_CODE%"),
    "generic": Platform(
        ("id", "participantId", "participant_label"), ("assignmentId",), ("projectId",), "?id="
    ),
}


def has_form(platform: str, text: str) -> bool:
    return re.fullmatch(PLATFORMS[platform].form, text, re.ASCII) is not None


def is_id(platform: str, text: str, trial: bool) -> bool:
    """In a trial, researchers make up their own ids."""
    return platform in PLATFORMS and has_form("generic" if trial else platform, text)


def identify(platform: str, query: Mapping[str, str], trial: bool) -> Identity | None:
    """None if the link holds no id that the platform could have given."""
    if platform not in PLATFORMS:
        return None
    given = {name.casefold(): value.strip() for name, value in query.items()}
    found = (
        next(filter(None, (given.get(name.casefold()) for name in names)), "")
        for names in PLATFORMS[platform][:3]
    )
    who = Identity(*(text if has_form("generic", text) else "" for text in found))
    return who if is_id(platform, who.person, trial) else None


def completion(design: Design, outcome: Outcome, person: str) -> tuple[str, str]:
    """The code and the return address for this outcome. Either can be empty."""
    codes, urls = design.completion_codes, design.completion_urls
    if outcome == Outcome.SENT_AWAY and outcome not in codes | urls:
        outcome = Outcome.NO_PARTNER
    code = codes.get(outcome, "")
    if outcome not in urls and design.platform == "prolific" and code:
        return code, f"https://app.prolific.com/submissions/complete?cc={quote(code, safe='')}"
    return code, urls.get(outcome, "").replace("{id}", quote(person, safe=""))
