"""What running a study's own apps needs from inside oTree, for the pinned version."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import otree.common
import otree.constants
import otree.database
import otree.middleware
import sqlalchemy
from otree import settings
from otree.bots.bot import ParticipantBot
from otree.channels.utils import auto_advance_group, group_send
from otree.currency import CURRENCY_SYMBOLS, RealWorldCurrency
from otree.lookup import get_min_idx_for_app, get_page_lookup
from otree.models import Participant, Session
from otree.models_concrete import TaskQueueMessage
from otree.views.abstract import ADMIN_SECRET_CODE, FormPageOrInGameWaitPage, Page, WaitPage
from otree.views.rest import RESTGetSessionInfo, RESTGetSessionInfoLegacy
from starlette.datastructures import FormData
from starlette.responses import JSONResponse, Response

from design.apps import FIRST_APP, LAST_APP, game_apps

_OUR_APPS = {FIRST_APP, *game_apps(), LAST_APP}
_bots: dict[str, ParticipantBot] = {}

lock = otree.middleware.lock2
TIMED_OUT = f"{otree.constants.timeout_happened}=1"
"""The form that oTree takes from a page whose time has run out."""
ADVANCED = f"{TIMED_OUT}&{otree.constants.admin_secret_code}={ADMIN_SECRET_CODE}"
"""The form with which the experimenter moves someone on."""
to_advance: dict[str, str] = {}
"""For each person whom the experimenter is moving on, the address of their page."""

_TIMEOUT_GRACE = 6
"""oTree leaves a page this long to hand itself in, with what has been typed."""


class Visit:
    """One request for a page, or a wait page, of an own app."""

    def __init__(self, page: Any, answer: Callable[[], Response]) -> None:
        self._page, self._answer = page, answer
        self.participant = page.participant
        self.app: str = page._lookup.app_name
        self.round: int = page.round_number
        self.name = type(page).__name__
        self.place: tuple[str, int] = (page.participant.code, page._index_in_pages)
        self.is_wait_page = isinstance(page, WaitPage)
        posted = page.request.method == "POST" and not self.is_wait_page
        self.form: Mapping[str, Any] | None = page._form_data if posted else None

    def answer(self) -> Response:
        """What oTree itself would do."""
        bot = _bots.get(self.participant.code)
        if bot and self.form is not None:
            self._page._form_data = _next_form(bot)
        response = self._answer()
        if bot and response.status_code == 200:
            bot.path, bot.html = self._page.request.url.path, bytes(response.body).decode()
        return response

    def leave_app(self) -> Response:
        """Goes on to the next app, and stores nothing of this page."""
        self._page._get_next_page_index_if_skipping_apps = self._start_of_next_app
        return self.leave_page()

    def leave_page(self) -> Response:
        self._page._increment_index_in_pages()
        return self.again()

    def again(self) -> Response:
        response: Response = self._page._redirect_to_page_the_user_should_be_on()
        return response

    @property
    def claims_timeout(self) -> bool:
        """Whether a browser, and not the experimenter, says that the time is up."""
        form = self.form or {}
        advanced = form.get(otree.constants.admin_secret_code) == ADMIN_SECRET_CODE
        return bool(form.get(otree.constants.timeout_happened)) and not advanced

    @property
    def is_past_timeout(self) -> bool:
        return bool(self._page._is_past_timeout())

    @property
    def timed_out(self) -> bool:
        """Known once it has been answered."""
        return bool(getattr(self._page, "timeout_happened", False))

    @cached_property
    def is_last(self) -> bool:
        """Whether the app would show this person no later page, as oTree would find on leaving."""
        person = self.participant
        try:
            for index in range(self.place[1] + 1, self._start_of_next_app()):
                person._index_in_pages = index
                later = get_page_lookup(person._session_code, index).page_class
                (page := later.instantiate_without_request()).set_attributes(person)
                if page._is_displayed():
                    return False
        except Exception:
            # A later page may ask for something that is not known yet.
            return False
        finally:
            person._index_in_pages = self.place[1]
            self._page.set_attributes(person)
        return True

    def _start_of_next_app(self) -> int:
        apps = self._page.session.config["app_sequence"]
        following = apps[apps.index(self.app) + 1]
        return int(get_min_idx_for_app(self.participant._session_code, following))


class Waiter(NamedTuple):
    """Someone on a wait page."""

    code: str
    app: str
    page_index: int
    path: str
    by_arrival: bool
    own_matching: bool
    """Whether the app forms groups in its own way, which may take one person alone."""
    group_size: int
    connected: bool


def in_points() -> bool:
    return bool(settings.USE_POINTS)


def currency_names() -> tuple[str, str]:
    """The code and the symbol of the currency that own apps show."""
    code = settings.REAL_WORLD_CURRENCY_CODE
    return code, CURRENCY_SYMBOLS.get(code, code)


def set_fee(session: Any, fee: Decimal) -> None:
    config = type(session.config)(session.config)
    config["participation_fee"] = RealWorldCurrency(fee)
    session.config = config


def is_own_address(path: str) -> bool:
    """Whether it is a page of an own app: /p/PARTICIPANT/NAME_IN_URL/PAGE/INDEX."""
    own = set(settings.OTREE_APPS) - _OUR_APPS
    names = {otree.common.get_constants(app).get_normalized("name_in_url") for app in own}
    return path.startswith("/p/") and path.count("/") > 3 and path.split("/")[3] in names


def has_own_apps() -> bool:
    return not set(settings.OTREE_APPS) <= _OUR_APPS


def are_installed(apps: Sequence[str]) -> bool:
    return set(apps) <= set(settings.OTREE_APPS)


def guard_pages(
    may_use: Callable[[Any, str], bool],
    expected: Callable[[Any, str], bool],
    changed: Callable[[str], None],
    attend: Callable[[Visit], Response],
) -> None:
    """Own apps' pages show only if `may_use`, and their wait pages wait only for the `expected`.

    `changed` gets the code of a participant whose payoff or answers may have changed.
    `attend` answers each request for their pages.
    """
    displayed = FormPageOrInGameWaitPage._is_displayed
    awaited = WaitPage._get_participants_for_this_waitpage

    def is_displayed(page: Any) -> bool:
        app = page._lookup.app_name
        return (app in _OUR_APPS or may_use(page.participant, app)) and bool(displayed(page))

    def those_expected(page: Any, group: Any) -> list[Any]:
        return [
            person for person in awaited(page, group) if expected(person, page._lookup.app_name)
        ]

    def dispatch(page: Any, request: Any) -> Response:
        answer = page.post if request.method == "POST" and isinstance(page, Page) else page.get
        return answer() if page._lookup.app_name in _OUR_APPS else attend(Visit(page, answer))

    FormPageOrInGameWaitPage._is_displayed = is_displayed
    WaitPage._get_participants_for_this_waitpage = those_expected
    Page.inner_dispatch = WaitPage.inner_dispatch = dispatch
    sqlalchemy.event.listen(Participant.payoff, "set", lambda person, *_: changed(person.code))


def advance_only_in_own_apps() -> None:
    """Elsewhere, "Advance slowest" would fill free places with nobody, and skip the consent."""

    def in_own_apps(people: Iterable[Any]) -> list[Any]:
        return [p for p in people if p._index_in_pages and is_own_address(p._url_i_should_be_on())]

    def selected(session: Any, people: Iterable[Any]) -> None:
        to_advance.update({p.code: p._url_i_should_be_on() for p in in_own_apps(people)})

    def slowest(session: Any, visited_only: bool = False) -> None:
        people = in_own_apps(session.get_participants())
        last = min((person._index_in_pages for person in people), default=0)
        selected(session, [person for person in people if person._index_in_pages == last])

    Session.advance_selected_participants = selected
    Session.advance_last_place_participants = slowest


async def show_next_page(participant: str) -> None:
    await group_send(group=auto_advance_group(participant), data={"auto_advanced": True})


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
        # The totals include it.
        session["config"]["participation_fee"] = 0
        return JSONResponse(session)

    RESTGetSessionInfo.post = RESTGetSessionInfoLegacy.get = exact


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
            put_off = Participant._timeout_expiration_time > now - _TIMEOUT_GRACE + 1
            if Participant.objects_filter(*owing, put_off).first():
                continue
        else:
            method = "GET"
            owing = (Participant.id.in_(about["participant_pks"]), index <= about["page_index"] + 1)
        people = Participant.objects_filter(*owing)
        visits.append((task.id, [(method, person._url_i_should_be_on()) for person in people]))
    return visits


def put_off_timeouts(seconds: float, session: str | None = None) -> list[tuple[str, int]]:
    """Gives more time to the running timers of a session, or of all. Returns their pages."""
    running = Participant.objects_filter(
        Participant._timeout_page_index == Participant._index_in_pages,
        Participant._timeout_expiration_time.isnot(None),
        *([Participant._session_code == session] if session else []),
    ).all()
    for person in running:
        person._timeout_expiration_time += seconds
    return [(person.code, person._index_in_pages) for person in running]


def waiters(session: str) -> list[Waiter]:
    found = []
    for person in Participant.objects_filter(_session_code=session, is_on_wait_page=True):
        index = person._index_in_pages
        lookup = get_page_lookup(session, index)
        if issubclass(lookup.page_class, WaitPage):
            module = otree.common.get_models_module(lookup.app_name)
            constants = otree.common.get_constants(lookup.app_name)
            method = "group_by_arrival_time_method"
            found.append(
                Waiter(
                    person.code,
                    lookup.app_name,
                    index,
                    person._url_i_should_be_on(),
                    lookup.page_class.group_by_arrival_time and not person._gbat_grouped,
                    hasattr(module, method) or method in vars(module.Subsession),
                    constants.get_normalized("players_per_group") or 1,
                    person._waitpage_is_connected,
                )
            )
    return found


def yet_to_reach(session: str, index: int) -> list[str]:
    """With those who have left the page before it, and whose browser has not yet asked for it."""
    at = Participant._index_in_pages
    on_the_way = (at < index) | ((at == index) & Participant.is_on_wait_page.isnot(True))
    behind = Participant.objects_filter(on_the_way, _session_code=session)
    return list(otree.database.values_flat(behind, Participant.code))


def drop_task(task: int) -> None:
    TaskQueueMessage.objects_filter(id=task).delete()


def _players(participant: Any, app: str) -> list[Any]:
    players = otree.common.get_models_module(app).Player.objects_filter(participant=participant)
    return list(players.order_by("round_number"))


def _own_fields(model: Any, prefix: str = "") -> dict[str, Any]:
    columns = (c for c in model.__table__.columns if isinstance(c, otree.database.OTreeColumn))
    names = [column.name for column in columns if not column.name.startswith("_")]
    return {prefix + name: model.field_maybe_none(name) for name in names}
