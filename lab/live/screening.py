"""Counting the signs that a page reports. A page can lie, so they are evidence and no more."""

import json
from collections.abc import Mapping
from contextlib import suppress

from lab.live.session import LiveSession
from lab.record.subject import Subject

_MOST = {"page_leaves": 100, "seconds_away": 3600, "pastes": 100, "automated": 1}


def signs_in(live: LiveSession, subject: Subject, report: object, of_move: bool) -> dict[str, int]:
    """Those worth storing, from whatever came with a move or a form."""
    if subject.simulated or not live.state.screens:
        return {}
    said = report if isinstance(report, dict) else {}
    counts = {name: said.get(name) for name in _MOST}
    signs = {name: min(n, _MOST[name]) for name, n in counts.items() if type(n) is int and n > 0}
    if subject.signs["automated"]:
        signs.pop("automated", None)
    if of_move and said.get("input") is not True:
        signs["moves_without_input"] = 1
    return signs


def note_form(live: LiveSession, subject: Subject, form: Mapping[str, str]) -> None:
    """Nothing is kept of someone who has not agreed to it."""
    with suppress(ValueError, RecursionError):
        signs = signs_in(live, subject, json.loads(form.get("jrg-signs", "")), of_move=False)
        if signs and subject.parts:
            live.record("noticed", subject=subject.code, signs=signs)
