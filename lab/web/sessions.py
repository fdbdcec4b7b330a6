"""Keeping oTree's sessions, groups and payoffs in step with the record."""

import os
from collections.abc import Callable
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

from design import Design, pay
from design.outcome import Outcome
from lab.live.session import LiveSession
from lab.record.subject import Subject
from lab.texts import resolve
from lab.web import otree_internals as otree
from lab.web.entry import entry_path
from lab.web.runtime import hall
from solver.errors import InputError, JrgError

SIMULATION_SEED = "JRG_SIMULATION_SEED"
"""Set on a private server whose subjects are all simulated. It fixes the dice."""


def open_session(session: Any) -> None:
    """Validates a new session's config, and records its design, texts and seed."""
    try:
        design = _design(session)
        texts = {arm.label: resolve(design, arm, Path.cwd()) for arm in design.treatments}
        for treatment in design.treatments:
            treatment.game.prepare()
        for job in hall().prepare(design):
            job.result()
    except JrgError as error:
        raise otree.SessionRefused(str(error)) from None
    name, seed = session.config["name"], os.environ.get(SIMULATION_SEED)
    about = {
        "config": name,
        "texts": texts,
        "slots": session.num_participants,
        "demo": bool(session.is_demo),
        "simulated": seed is not None,
    }
    hall().create(session.code, design, about, seed and f"{seed}/{name}")
    for subsession in session.get_subsessions():
        # Group 0 holds those not matched. Each matching group becomes the group of its number.
        subsession.get_groups()[0].id_in_subsession = 0


def settle(participant: Any, live: LiveSession, subject: Subject) -> None:
    """Copies a person's outcome, matching group and pay to oTree's tables."""
    with hall().stored():
        total, outcome, group = (
            pay.total(subject.earnings(live.design)),
            subject.outcome,
            subject.group,
        )
    participant.status = "" if outcome == Outcome.UNFINISHED else str(outcome)
    if group:
        player = participant.get_player(subject.treatment.game.app, 1)
        otree.set_group(player, group.number, group.members.index(subject.code) + 1)
    if Decimal(participant.payoff) != total:
        participant.get_player("payout", 1).payoff = total


def update_payments(session: Any) -> Callable[[Any], str]:
    live = hall().session(session.code)
    for participant in session.get_participants():
        if subject := live.state.subjects.get(participant.code):
            settle(participant, live, subject)
    return lambda amount: escape(f"{live.design.currency}{Decimal(amount):.2f}")


def monitor_variables(session: Any) -> dict[str, Any]:
    live, room = hall().session(session.code), session.get_room()
    return {
        "monitor_socket": f"/jrg/monitor/{session.code}",
        "entry_path": escape(entry_path(live)),
        "platform": live.design.platform,
        "room": room.name if room else "",
    }


def _design(session: Any) -> Design:
    design = Design.from_config(session.config)
    if session.config["participation_fee"] or session.config["real_world_currency_per_point"] != 1:
        raise InputError("Set show_up_fee and prize, in place of oTree's own pay settings.")
    if session.is_mturk:
        raise InputError('For MTurk, create an ordinary session with platform = "mturk".')
    if design.treatments[0].game.app not in session.config["app_sequence"]:
        raise InputError("The setting game cannot be changed. Start from that game's config.")
    if design.online and not session.is_demo and SIMULATION_SEED not in os.environ:
        _check_codes(design)
    least = max(treatment.people_per_game for treatment in design.treatments)
    if session.num_participants < least:
        raise InputError(
            f"A game needs {least} players, but the session has {session.num_participants}."
        )
    return design


def _check_codes(design: Design) -> None:
    """Without a code or an address, a person could not claim the platform's reward."""
    for outcome in (Outcome.COMPLETED, Outcome.NO_PARTNER, Outcome.REPLACED):
        if not (design.completion_codes.get(outcome) or design.completion_urls.get(outcome)):
            raise InputError(
                f"An online session needs an entry for {outcome} in completion_codes or "
                "completion_urls. Add it to the session config in study.toml."
            )
