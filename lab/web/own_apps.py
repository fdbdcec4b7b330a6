"""A study's own oTree apps: who reaches them, and copying their pay and answers to the record.

oTree stores a page first, and the copy states totals. So making it twice, or again after a crash,
changes nothing.
"""

import json
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from starlette.responses import Response

from design import Design, pay
from design.apps import LAST_APP
from lab.live import admission
from lab.live.session import LiveSession
from lab.record.subject import Subject
from lab.study.app_settings import assigned_fields
from lab.web import otree_apps as otree
from lab.web.otree_internals import session_code
from lab.web.runtime import hall
from solver.errors import InputError

_changed: set[str] = set()
_NOT_IN_PAYOFF = ("show_up", "app", "no_debt", "rounding")


def install(attend: Callable[[otree.Visit], Response]) -> None:
    otree.guard_pages(may_use, _expected, _changed.add, attend)
    otree.advance_only_in_own_apps()
    otree.report_pay(_total)


def check_currency(design: Design) -> None:
    """oTree has one currency for the whole server."""
    code, symbol = otree.currency_names()
    fits = design.currency == code or symbol.endswith(design.currency)
    if design.apps.own and not (fits or (design.currency == "¥" and code in ("JPY", "CNY"))):
        raise InputError(
            f"The app {design.apps.own[0]} would show amounts in {code}, but its session pays in "
            f"{design.currency}. Give all configs with own apps one currency, and let "
            "real_world_currency_code in [otree] agree with it or leave it out."
        )


def note_visit(participant: Any, app: str) -> None:
    """As after any other app, participant.payoff holds the games' pay for the apps that follow.

    An app that sets the payoff anew would wipe out prizes that were promised, so it gets none.
    """
    _changed.add(participant.code)
    live, subject = find(participant)
    if subject and app in live.design.apps.after and not _sets_payoff(live.design.apps.after):
        lines = subject.earnings(live.design)
        elsewhere = [line for line in lines if line.reason not in _NOT_IN_PAYOFF]
        copy = participant.get_player(LAST_APP, 1)
        copy.payoff = pay.total(elsewhere) / money_per_point(participant.session)


@cache
def _sets_payoff(apps: tuple[str, ...]) -> bool:
    return any("payoff" in assigned_fields(Path(app), "participant") for app in apps)


def record_changes() -> None:
    """Copies for everyone who may have changed: people still in an app, or paid by a partner."""
    for code in list(_changed):
        _changed.discard(code)
        if participant := otree.participant_of(code):
            record_results(participant)


def record_results(participant: Any) -> None:
    live, subject = find(participant)
    if subject is None or not live.design.apps.own or is_settled(live, subject):
        return
    reached = [
        app
        for app in live.design.apps.own
        if app in subject.apps
        or (may_use(participant, app) and otree.has_reached(participant, app))
    ]
    amounts = _amounts(participant, live, reached)
    rounds = {app: _as_json(otree.rounds_of(participant, app)) for app in reached}
    fields = _as_json(otree.participant_fields(participant)) if reached else {}
    with hall().stored():
        for app in reached:
            known, line = subject.apps.get(app), pay.app_line(app, amounts[app])
            new = {
                n: row
                for n, row in rounds[app].items()
                if not known or known.rounds.get(int(n)) != row
            }
            if new or not known or known.line != line:
                amount = str(line.amount)
                live.record("used_app", subject=subject.code, app=app, amount=amount, rounds=new)
        if fields != subject.participant_fields:
            live.record("described", subject=subject.code, fields=fields)


def is_settled(live: LiveSession, subject: Subject) -> bool:
    """Whether oTree's tables can no longer tell what this person's apps paid.

    That is so once an app has gone. And since oTree rounds stored payoffs to whole points, it is
    so for people who finished before the study changed between points and money.
    """
    changed_unit = live.state.in_points != otree.in_points() and subject.saw_earnings
    return changed_unit or not otree.are_installed(live.design.apps.own)


def money_per_point(session: Any) -> Decimal:
    """Without points, oTree ignores the rate."""
    return Decimal(str(session.config["real_world_currency_per_point"] if otree.in_points() else 1))


def _amounts(participant: Any, live: LiveSession, reached: list[str]) -> dict[str, Decimal]:
    payoffs = {app: otree.payoff_in(participant, app) for app in (*live.design.apps.own, LAST_APP)}
    if reached:
        # An app may set participant.payoff itself, such as to pay one random round.
        payoffs[reached[-1]] += Decimal(participant.payoff) - sum(payoffs.values())
    return {app: payoffs[app] * money_per_point(participant.session) for app in reached}


def _as_json(values: Any) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, Decimal):
            return int(value) if value == int(value) else float(value)
        return value.tolist() if hasattr(value, "tolist") else str(value)

    text = json.dumps(values, default=plain, skipkeys=True)
    return dict(json.loads(text, parse_constant=lambda _: None))


def find(participant: Any) -> tuple[LiveSession, Subject | None]:
    live = hall().session(session_code(participant))
    return live, live.state.subjects.get(participant.code)


def may_use(participant: Any, app: str) -> bool:
    live, subject = find(participant)
    if app not in live.design.apps.own:
        # Format 1 did not store a session's apps.
        return subject is not None and bool(subject.parts)
    return subject is not None and admission.may_use(live, subject, app)


def _expected(participant: Any, app: str) -> bool:
    return admission.expected_in(find(participant)[0], participant.code, app)


def _total(session: str, participant: str) -> Decimal | None:
    live = hall().session(session)
    subject = live.state.subjects.get(participant)
    return pay.total(subject.earnings(live.design)) if subject else None
