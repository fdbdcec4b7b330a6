"""Nobody is stranded in a study's own app, and no app brings the server down."""

import asyncio
import json
import re
import shutil
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from lab.simulated.server import PrivateServer, client
from solver.errors import InputError
from tests.lab.visitors import Visitor, with_apps
from tests.support.browser import Subject, log_in
from tests.support.commands import jrg_apart, jrg_json
from tests.support.files import read_rows
from tests.support.server import SeededServer
from tests.support.sockets import CODES, open_socket, pid, receive, run
from tests.support.waiting import eventually

CONFIG = """
[sessions.{app}]
based_on = "against_computer"
app_sequence = ["onboarding", "{app}", "jrg_free_roll", "payout"]
onboarding = false
computer = "random"
goal = 5
{more}
"""
SETTINGS = {
    "shop": "seconds = 60\ntrials = { 1 = 5 }",
    "trust": "seconds = 600\nfactor = 1",
    "investment": "endowment = 100",
    "gift": 'picture = ""\ngate = false',
    "pairs": "",
}
ONLINE = {"platform": "prolific", "completion_codes": CODES}


def study_in(folder, **changes):
    with_apps(folder)
    shutil.copytree(Path(__file__).parents[2] / "examples/investment", folder / "investment")
    configs = (CONFIG.format(app=app, more=more) for app, more in (SETTINGS | changes).items())
    (folder / "study.toml").write_text("".join(configs))
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with SeededServer(study_in(tmp_path_factory.mktemp("own") / "study")) as running:
        yield running


def order(server, code, action, **more):
    async def send():
        async with open_socket(server, f"/jrg/monitor/{code}", server.admin()) as monitor:
            await receive(monitor, lambda view: True)
            length = server.recorded(code).length
            await monitor.send(json.dumps({"type": action, **more}))
            await receive(monitor, lambda view: server.recorded(code).length > length)

    run(send())


def exported(server, capsys, folder, code, name):
    jrg_json(capsys, "export", "--study", server.study, "--session", code, "--out", folder)
    return read_rows(folder / name)


def at_the_wish(server, url, **query):
    person = Visitor(server, url, **query)
    for page in ("Boxes", "Call"):
        person.submit(page)
    return person


@pytest.mark.parametrize("action", ["close", "remove"])
def test_a_wait_page_is_woken_without_a_reload(server, browser, action):
    code, urls = server.create_session("trust", 2)
    waiting = Subject(browser, urls[0])
    waiting.page.fill("[name=given]", "2")
    waiting.submit(".otree-btn-next")
    assert "/Together/" in waiting.page.url
    order(server, code, action, subject=waiting.code)
    waiting.expect_page("Play" if action == "close" else "Earnings")


def test_what_is_entered_after_send_to_payment_does_not_count(server, capsys, tmp_path):
    code, (url,) = server.create_session("shop", 1)
    person = at_the_wish(server, url)
    eventually(lambda: server.recorded(code).subjects[person.code].apps)
    order(server, code, "remove", subject=person.code)
    person.submit("Wish", wish=9)
    assert person.name == "Earnings"
    assert [row["wish"] for row in exported(server, capsys, tmp_path, code, "shop.csv")] == [""]


def test_someone_without_a_partner_gets_the_lobbys_cap_pay_and_code(server):
    _, urls = server.create_session("pairs", 4, lobby_seconds=2, waiting_pay=60, **ONLINE)
    last = Visitor(server, urls[0], participant_label=pid("alone")).reach("Earnings").page.text
    assert "NO_PARTNER" in last and "Waiting" in last


def test_a_partner_between_two_pages_is_still_waited_for(server):
    code, (first, address) = server.create_session("pairs", 2)
    waiting = Visitor(server, first)
    while "/Meet/" not in address:
        address = urljoin(address, client().get(address, allow_redirects=False).headers["location"])

    def recorded():
        return server.recorded(code).subjects[waiting.reload().code]

    later = recorded().seconds_waited + 2
    eventually(lambda: recorded().seconds_waited >= later or waiting.name != "Meet")
    assert Visitor(server, address).name == waiting.reload().name == "Offer"


def test_an_app_that_ends_without_a_button_leads_on(server, browser):
    person = Subject(browser, server.create_session("gift", 1).start_urls[0])
    person.photograph("own-dead-end")
    person.submit("button:visible")
    person.expect_page("Play")


@pytest.mark.parametrize("where", [{}, ONLINE], ids=["lab", "online"])
def test_an_earlier_page_without_a_button_waits_for_the_experimenter(server, browser, where):
    code, urls = server.create_session("gift", 2, gate=True, **where)
    person = Subject(browser, f"{urls[1]}?participant_label={pid('gate')}")
    assert "/Gate/" in person.page.url and not person.page.locator("button:visible").count()
    watching, admin = log_in(browser, server), server.admin()
    watching.page.goto(f"{server.url}/jrg/admin/sessions/{code}")
    expect(watching.page.locator("#subjects .attention")).to_contain_text("no button")
    page = admin.get(f"{server.url}/SessionMonitor/{code}").text
    form = {"advancemode": "all", "csrftoken": re.findall(r'"csrftoken" value="(\d+)"', page)[0]}
    admin.post(f"{server.url}/AdvanceSession/{code}", form)
    expect(person.page.locator("#said")).to_contain_text("200")
    (subject,) = server.recorded(code).subjects.values()
    assert list(subject.timed_out["gift", 1]) == ["Gate"]


def test_online_that_wait_is_paid_and_ends_at_the_cap(server, browser):
    wait = {"lobby_seconds": 2, "waiting_pay": 60}
    code, urls = server.create_session("gift", 2, gate=True, **wait, **ONLINE)
    person = Subject(browser, f"{urls[0]}?participant_label={pid('held')}")
    person.expect_page("Earnings")
    expect(person.page.locator("body")).to_contain_text("Waiting")
    assert server.recorded(code).subjects[person.code].outcome == "sent_away"


def test_that_wait_goes_on_after_a_restart(tmp_path, browser):
    with SeededServer(study_in(tmp_path / "study")) as server:
        code, urls = server.create_session("gift", 2, gate=True, **ONLINE)
        person = Subject(browser, f"{urls[0]}?participant_label={pid('held')}")
        server.kill()
        before = server.recorded(code).subjects[person.code].seconds_waited
        server.start()
        eventually(lambda: server.recorded(code).subjects[person.code].seconds_waited > before)
        assert "/Gate/" in person.page.url


def test_the_monitor_shows_an_apps_own_error(server, browser):
    code, (url,) = server.create_session("gift", 1, picture="missing.png")
    Subject(browser, url).check("own-error")
    admin = log_in(browser, server)
    admin.page.goto(f"{server.url}/jrg/admin/sessions/{code}")
    expect(admin.page.locator("#subjects")).to_contain_text("missing.png")
    admin.photograph("own-error-monitor")


def test_a_pilot_stops_at_an_apps_error(tmp_path):
    study = study_in(tmp_path / "study")
    (study / "investment/Invest.html").write_text(
        "{{ block content }}{{ static 'no.png' }}{{ endblock }}"
    )
    options = ("--design", "investment", "--subjects", 1, "--out", tmp_path / "pilot")
    assert "no.png" in jrg_apart("pilot", "--study", study, *options)


def test_a_pause_stops_a_pages_timer_and_a_timeout_is_marked(server, capsys, tmp_path):
    paused, running = (server.create_session("shop", 1, seconds=4) for _ in range(2))
    person = at_the_wish(server, paused.start_urls[0])
    order(server, paused.code, "pause")
    # The timer that began later, in the other session, tells when this one would have run out.
    late = at_the_wish(server, running.start_urls[0])
    eventually(lambda: any(e.kind == "timed_out" for e in server.events(running.code)))
    assert (person.reload().name, late.reload().name) == ("Wish", "Play")
    order(server, paused.code, "resume")
    person.submit("Wish", wish=3)
    rows = [exported(server, capsys, tmp_path / c, c, "shop.csv")[0] for c, _ in (paused, running)]
    assert [(row["wish"], row["timed_out_on"]) for row in rows] == [("3", ""), ("0", "Wish")]


def test_a_pages_timer_stands_still_while_the_server_is_down(tmp_path):
    with PrivateServer(study_in(tmp_path / "study")) as server:
        person = at_the_wish(server, server.create_session("shop", 1).start_urls[0])
        server.kill()
        later = (
            "import sys, time; real = time.time; time.time = lambda: real() + 3600;"
            f"sys.argv[1:] = 'serve --study . --port {server.port}'.split();"
            "import jrg.cli; jrg.cli.main()"
        )
        server._command[2:] = ["-c", later]
        server.start()
        person.reload().submit("Wish", wish=3)
        (row,) = server.rest("GET", "/api/export_app?app=shop").text.splitlines()[1:]
        assert ",3,0," in row


def test_an_id_that_an_app_copies_is_not_exported(server, capsys, tmp_path):
    code, (url,) = server.create_session("shop", 1, **ONLINE)
    at_the_wish(server, url, participant_label=pid("copied")).submit("Wish", wish=1)
    assert exported(server, capsys, tmp_path, code, "shop.csv")[0]["who"] == "[id]"
    assert not any(pid("copied") in path.read_text("utf-8") for path in tmp_path.iterdir())


def test_the_example_app_keeps_shares_exact_and_refuses_a_negative_endowment(server):
    with pytest.raises(InputError, match="endowment must be above 0"):
        server.create_session("investment", 1, endowment=-5)
    code, (url,) = server.create_session("investment", 1)
    person = Visitor(server, url)
    for form in ({"stake": 60}, {}, {"stake": 70}, {}):
        person.page = server.admin().post(person.page.url, form)
    fields = server.recorded(code).subjects[person.code].participant_fields
    assert fields["share_invested"] == pytest.approx(0.65)


def test_live_pages_leak_no_connection_and_never_freeze(tmp_path, postgres, postgres_admin):
    with SeededServer(study_in(tmp_path / "study"), {"DATABASE_URL": postgres}) as server:
        people = [Visitor(server, url) for url in server.create_session("shop", 2).start_urls]
        run(people[0].talk(*range(120)))
        count = "SELECT count(*) FROM pg_stat_activity WHERE datname = %s"
        assert postgres_admin.execute(count, postgres.rpartition("/")[2]).scalar() < 10
        for person in people:
            person.submit("Boxes")

        async def both():
            await asyncio.gather(*(person.talk("now") for person in people))

        run(both())
        assert [person.heard[-1]["live_method_payload"] for person in people] == ["now"] * 2


def test_apps_in_points_and_in_money_are_refused_together(tmp_path):
    study = study_in(tmp_path / "study", pairs="real_world_currency_per_point = 0.01")
    (line,) = jrg_apart("serve", "--study", study, "--port", 0).splitlines()
    assert "counts in money, but pairs" in line


def test_a_session_in_another_currency_than_its_apps_is_refused(server):
    with pytest.raises(
        InputError, match="gift would show amounts in USD, but its session pays in £"
    ):
        server.create_session("gift", 1, currency="£")
