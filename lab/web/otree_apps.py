"""What running a study's own apps needs from inside oTree, for the pinned version."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import otree.common
import otree.constants
import otree.database
import otree.middleware
import sqlalchemy
from otree import settings
from otree.bots.bot import ParticipantBot
from otree.lookup import get_min_idx_for_app
from otree.models import Participant
from otree.models_concrete import TaskQueueMessage
from otree.views.abstract import FormPageOrInGameWaitPage, Page, WaitPage
from otree.views.rest import RESTGetSessionInfo
from starlette.datastructures import FormData
from starlette.responses import JSONResponse

from design.apps import FIRST_APP, LAST_APP, game_apps

_OUR_APPS = {FIRST_APP, *game_apps(), LAST_APP}
_bots: dict[str, ParticipantBot] = {}

lock = otree.middleware.lock2
TIMED_OUT = f"{otree.constants.timeout_happened}=1"
"""The form that oTree takes from a page whose time has run out."""


def in_points() -> bool:
    return bool(settings.USE_POINTS)


def has_own_apps() -> bool:
    return not set(settings.OTREE_APPS) <= _OUR_APPS


def are_installed(apps: Sequence[str]) -> bool:
    return set(apps) <= set(settings.OTREE_APPS)


def guard_pages(
    may_use: Callable[[Any, str], bool],
    expected: Callable[[Any, str], bool],
    changed: Callable[[str], None],
) -> None:
    """Own apps' pages show only if `may_use`, and their wait pages wait only for the `expected`.

    `changed` gets the code of a participant whose payoff or answers may have changed.
    """
    displayed = FormPageOrInGameWaitPage._is_displayed
    awaited, post = WaitPage._get_participants_for_this_waitpage, Page.post

    def is_displayed(page: Any) -> bool:
        app = page._lookup.app_name
        return (app in _OUR_APPS or may_use(page.participant, app)) and bool(displayed(page))

    def those_expected(page: Any, group: Any) -> list[Any]:
        return [
            person for person in awaited(page, group) if expected(person, page._lookup.app_name)
        ]

    def noted_post(page: Any) -> Any:
        if page._lookup.app_name not in _OUR_APPS:
            changed(page.participant.code)
            if bot := _bots.get(page.participant.code):
                page._form_data = _next_form(bot)
        return post(page)

    FormPageOrInGameWaitPage._is_displayed = is_displayed
    WaitPage._get_participants_for_this_waitpage = those_expected
    Page.post = noted_post
    sqlalchemy.event.listen(Participant.payoff, "set", lambda person, *_: changed(person.code))


def report_pay(total: Callable[[str, str], Decimal | None]) -> None:
    """oTree works out money from whole points, so its REST API is given our exact totals.

    `total` gets the codes of a session and a participant.
    """
    post = RESTGetSessionInfo.post

    def exact(view: Any, **arguments: Any) -> JSONResponse:
        session = json.loads(post(view, **arguments).body)
        for person in session["participants"]:
            if (amount := total(view.request.path_params["code"], person["code"])) is not None:
                person["payoff_in_real_world_currency"] = float(amount)
        return JSONResponse(session)

    RESTGetSessionInfo.post = exact


def use_bots(session: Any, apps: Sequence[str]) -> None:
    """In this session, the apps' own bots fill in whatever form a simulated subject posts."""
    for participant in session.get_participants():
        participant._is_bot = True
        players = [
            otree.common.get_bots_module(app).PlayerBot(
                participant.id_in_session,
                app,
                player.id,
                player.subsession_id,
                session.id,
                participant.code,
            )
            for app in apps
            for player in _players(participant, app)
        ]
        _bots[participant.code] = ParticipantBot(participant, player_bots=players)
    if not hasattr(Page, "_render_unseen"):
        Page._render_unseen, Page.render_page = Page.render_page, _render_for_bot


def _render_for_bot(page: Any, context: Any) -> Any:
    response = page._render_unseen(context)
    if bot := _bots.get(page.participant.code):
        bot.path, bot.html = page.request.url.path, response.body.decode()
    return response


def _next_form(bot: ParticipantBot) -> FormData:
    submission = next(bot.submits_generator, None)
    if submission is None:
        raise AssertionError(f"The app's bot yields nothing for the page {bot.path}.")
    return FormData(
        [
            (name, str(item))
            for name, value in submission.post_data.items()
            for item in (value if isinstance(value, list | tuple | set) else [value])
        ]
    )


def has_reached(participant: Any, app: str) -> bool:
    return bool(participant._index_in_pages >= get_min_idx_for_app(participant._session_code, app))


def payoff_in(participant: Any, app: str) -> Decimal:
    return sum((Decimal(player.payoff) for player in _players(participant, app)), Decimal())


def rounds_of(participant: Any, app: str) -> dict[int, dict[str, Any]]:
    """For each round, the fields that the app defines on its player, group and subsession."""
    return {
        player.round_number: {
            **_own_fields(player),
            "payoff": player.payoff,
            "group": player.group.id_in_subsession,
            "id_in_group": player.id_in_group,
            **({"role": player.role} if isinstance(player.role, str) and player.role else {}),
            **_own_fields(player.group, "group_"),
            **_own_fields(player.subsession, "subsession_"),
        }
        for player in _players(participant, app)
    }


def closed_fields(app: str) -> list[str]:
    """The app's text fields whose answers are chosen from a list, and so identify nobody."""
    columns = otree.common.get_models_module(app).Player.__table__.columns
    return [c.name for c in columns if getattr(c, "form_props", {}).get("choices")]


def participant_fields(participant: Any) -> Mapping[str, Any]:
    return dict(participant._vars)


def participant_of(code: str) -> Any:
    return Participant.objects_first(code=code)


@contextmanager
def transaction() -> Iterator[None]:
    """For work outside a request. Hold `lock` around it."""
    with otree.database.session_scope():
        yield


def keep_timeouts() -> bool:
    """Has oTree queue its page timeouts. Returns False if its own worker is there to run them."""
    has_worker, otree.common.USE_TIMEOUT_WORKER = otree.common.USE_TIMEOUT_WORKER, True
    return not has_worker


def due_visits(now: float) -> list[tuple[int, list[tuple[str, str]]]]:
    """Each task that is due, with the requests, as method and path, that its absent people owe."""
    visits = []
    for task in TaskQueueMessage.objects_filter(TaskQueueMessage.epoch_time <= now):
        about, index = task.kwargs(), Participant._index_in_pages
        if task.method == "submit_expired_url":
            method = "POST"
            owing = (Participant.code == about["participant_code"], index == about["page_index"])
        else:
            method = "GET"
            owing = (Participant.id.in_(about["participant_pks"]), index <= about["page_index"] + 1)
        people = Participant.objects_filter(*owing)
        visits.append((task.id, [(method, person._url_i_should_be_on()) for person in people]))
    return visits


def drop_task(task: int) -> None:
    TaskQueueMessage.objects_filter(id=task).delete()


def _players(participant: Any, app: str) -> list[Any]:
    players = otree.common.get_models_module(app).Player.objects_filter(participant=participant)
    return list(players.order_by("round_number"))


def _own_fields(model: Any, prefix: str = "") -> dict[str, Any]:
    columns = (c for c in model.__table__.columns if isinstance(c, otree.database.OTreeColumn))
    names = [column.name for column in columns if not column.name.startswith("_")]
    return {prefix + name: model.field_maybe_none(name) for name in names}
