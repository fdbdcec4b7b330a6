"""Keeping oTree's sessions, groups and payoffs in step with the record."""

import logging
import os
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

from design import Design, pay
from design.apps import LAST_APP
from design.configs import changed
from design.outcome import Outcome
from lab.live.session import LiveSession
from lab.record.subject import Subject
from lab.study.session_configs import check_otree_pay
from lab.texts import resolve
from lab.web import otree_apps, own_apps
from lab.web import otree_internals as otree
from lab.web.entry import entry_path
from lab.web.otree_admin import Payments
from lab.web.part_pages import playing_app
from lab.web.runtime import hall
from solver.errors import InputError, JrgError

SIMULATION_SEED = "JRG_SIMULATION_SEED"
"""Set on a private server whose subjects are all simulated. It fixes the dice."""
APP_BOTS = "JRG_APP_BOTS"
"""Set on such a server, it has the bots of the study's own apps fill in their forms."""


_checked: list[tuple[Design, dict[str, Any]]] = []
"""The session that is being created. oTree's lock lets only one be at a time."""


def check_session(session: Any) -> None:
    """Validates a new session's config, before any own app sets itself up."""
    try:
        design = _design(session)
        texts = {arm.label: resolve(design, arm, Path.cwd()) for arm in design.treatments}
        for treatment in design.treatments:
            treatment.game.prepare()
        for job in hall().prepare(design):
            job.result()
    except JrgError as error:
        raise otree.SessionRefused(str(error)) from None
    _checked[:] = [(design, texts)]
    if design.apps.own:
        otree_apps.set_fee(session, design.show_up_fee)


def open_session(session: Any) -> None:
    """Records the session's design, texts and seed, once no own app has refused it."""
    design, texts = _checked.pop()
    for sentence in design.idle_settings():
        logging.getLogger("jrg").warning("Session %s: %s", session.code, sentence)
    name, seed = session.config["name"], os.environ.get(SIMULATION_SEED)
    about = {
        "config": name,
        "texts": texts,
        "slots": session.num_participants,
        "demo": bool(session.is_demo),
        "simulated": seed is not None,
        "closed_fields": {app: otree_apps.closed_fields(app) for app in design.apps.own},
        "in_points": otree_apps.in_points(),
    }
    hall().create(session.code, design, about, seed and f"{seed}/{name}")
    for subsession in session.get_subsessions():
        if subsession.get_folder_name() not in design.apps.own:
            # Group 0 holds those not matched. Each matching group becomes the group of its number.
            subsession.get_groups()[0].id_in_subsession = 0
    if seed is not None and design.apps.own and os.environ.get(APP_BOTS):
        otree_apps.use_bots(session, design.apps.own)


def settle(participant: Any, live: LiveSession, subject: Subject) -> None:
    """Copies a person's outcome, matching group and pay to oTree's tables."""
    own_apps.record_results(participant)
    with hall().stored():
        total = pay.total(subject.earnings(live.design))
    outcome, group = subject.outcome, subject.group
    participant.status = "" if outcome == Outcome.UNFINISHED else str(outcome)
    if group:
        player = participant.get_player(playing_app(live, subject), 1)
        otree.set_group(player, group.number, group.members.index(subject.code) + 1)
    # An app that has yet to run may read or replace the participant's payoff.
    if own_apps.is_settled(live, subject) or (live.design.apps.own and not subject.saw_earnings):
        return
    payoff = total - Decimal(participant.session.config["participation_fee"])
    payoff /= own_apps.money_per_point(participant.session)
    if shortfall := payoff - Decimal(participant.payoff):
        copy = participant.get_player(LAST_APP, 1)
        copy.payoff = Decimal(copy.payoff) + shortfall


def update_payments(session: Any) -> Payments:
    live, earned = hall().session(session.code), {}
    for participant in session.get_participants():
        if subject := live.state.subjects.get(participant.code):
            settle(participant, live, subject)
            lines = subject.earnings(live.design)
            earned[subject.code] = (pay.fee_in(lines), pay.total(lines))
    design = live.design
    return Payments(
        earned, design.show_up_fee, lambda a: escape(design.currency + design.written(a))
    )


def monitor_variables(session: Any) -> dict[str, Any]:
    live, room = hall().session(session.code), session.get_room()
    return {
        "monitor_socket": f"/jrg/monitor/{session.code}",
        "entry_path": escape(entry_path(live)),
        "platform": live.design.platform,
        "room": room.name if room else "",
    }


def _design(session: Any) -> Design:
    offered = otree.SESSION_CONFIGS[session.config["name"]]
    changes = {name: value for name, value in session.config.items() if value != offered.get(name)}
    design = Design.from_config(changed(offered, changes), Path.cwd()).with_chosen_starts()
    own_apps.check_currency(design)
    check_otree_pay(session.config, design)
    if session.is_mturk or design.platform == "mturk":
        raise InputError("MTurk has closed. Create an ordinary session, with another platform.")
    if (
        design.online
        and not (session.is_demo or design.rehearsal)
        and SIMULATION_SEED not in os.environ
    ):
        _check_codes(design)
    least = max(map(design.smallest_group, design.first_treatments))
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
