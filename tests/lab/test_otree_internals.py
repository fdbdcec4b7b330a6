"""What lab/web/otree_internals.py relies on and mends, seen from outside a real server."""

import asyncio
import csv
import io
import json
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from websockets.exceptions import InvalidStatusCode

from lab.simulated.server import client
from lab.study.export import export
from tests.support.files import read_rows
from tests.support.server import SeededServer
from tests.support.sockets import download, open_socket, play_through, receive, simulated_subjects

LABEL = "=<img src=x onerror=alert(1)>"
ADMIN_SOCKETS = [
    "/create_session",
    "/create_demo_session",
    "/delete_sessions",
    "/room_without_session/lab",
    "/session_monitor/{code}",
    "/export",
    "/jrg/monitor/{code}",
]
# Every route that answers without a password. Any other must refuse a stranger.
OPEN_ROUTES = re.compile(
    r"/(p/|static|login|logout|enter/|join/|room/|InitializeParticipant/|OutOfRangeNotification/"
    r"|GBATInactive|MTurkStart/|browser_bot_start|SaveDB|favicon|jrg/class/review/)"
)


@pytest.fixture(scope="module")
def played(server):
    session = server.create_session("free_vs_commit", 4, goal=15, games=2, computer="random")
    client().get(session.start_urls[0], params={"participant_label": LABEL}).raise_for_status()
    asyncio.run(play_through(server, session, simulated_subjects(server, session)))
    return session.code


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def filled(row):
    return [cell for cell in row.items() if cell[1]]


def test_the_version_is_the_one_that_was_studied():
    assert version("otree") == "6.0.15"


def test_every_admin_page_export_and_rest_route_refuses_a_stranger(server, played, tmp_path):
    listing = (
        "import json, pathlib; from lab.study import server, folder;"
        "here = pathlib.Path.cwd(); folder.make_study(here);"
        "server._start_otree(here, server._check(here));"
        "from otree.asgi import app;"
        "print(json.dumps([r.path for r in app.routes if type(r).__name__ == 'Route']))"
    )
    routes = json.loads(subprocess.check_output([sys.executable, "-c", listing], cwd=tmp_path))
    locked = [route for route in routes if not OPEN_ROUTES.match(route)]
    assert len(locked) > 40
    for route in locked:
        path = re.sub(r"\{\w+\}", played, re.sub(r"\{room\w*\}", "lab", route))
        for method in ("GET", "POST"):
            reply = client().request(method, server.url + path, json={})
            refused = reply.status_code in (403, 405) or "/login" in reply.url
            assert refused, (method, route, reply.status_code)


@pytest.mark.parametrize("path", ADMIN_SOCKETS)
def test_an_admin_socket_refuses_a_stranger_but_not_the_admin(server, played, path):
    async def knock(http):
        async with open_socket(server, path.format(code=played), http) as socket:
            return socket.open

    with pytest.raises(InvalidStatusCode):
        asyncio.run(knock(None))
    assert asyncio.run(knock(server.admin()))


def test_an_empty_password_does_not_log_in(server):
    http = client()
    token = re.findall(r'name="csrftoken" value="(\d+)"', http.get(f"{server.url}/login").text)[0]
    http.post(f"{server.url}/login", {"username": "admin", "password": "", "csrftoken": token})
    assert "/login" in http.get(f"{server.url}/sessions").url


def test_every_admin_tab_opens_and_a_label_stays_text(server, played):
    http = server.admin()
    start = http.get(f"{server.url}/SessionStartLinks/{played}").text
    tabs = set(re.findall(rf'href="(?:{server.url})?(/\w+/{played})\??"', start))
    assert len(tabs) >= 6
    for path in [*tabs, "/demo", "/sessions", "/rooms", "/create_session", "/ExportIndex"]:
        page = http.get(server.url + path)
        assert page.ok, path
        assert "<img src=x" not in page.text, path
    assert "&lt;img src=x" in http.get(f"{server.url}/SessionPayments/{played}").text

    async def monitor_rows():
        async with open_socket(server, f"/session_monitor/{played}", http) as socket:
            return json.dumps(await receive(socket, lambda message: True))

    assert "&lt;img src=x" in asyncio.run(monitor_rows())


def test_otrees_own_data_agree_with_the_record(server, played, tmp_path):
    http, session = server.admin(), server.recorded(played)
    export([session], tmp_path)

    def log(app):
        rows = table(asyncio.run(download(server, http, app))["data"])
        return [filled(row) for row in rows if row["session"] == played]

    logs = [log("jrg_free_roll"), log("jrg_commit")]
    assert all(logs)
    assert sorted(logs[0] + logs[1]) == sorted(map(filled, read_rows(tmp_path / "decisions.csv")))
    everything = http.get(f"{server.url}/ExportWide", params={"session_code": played})
    wide = {row["participant.code"]: row for row in table(everything.text)}
    assert f"'{LABEL}" in [row["participant.label"] for row in wide.values()]
    for person in read_rows(tmp_path / "participants.csv"):
        row, subject = wide[person["participant"]], session.subjects[person["participant"]]
        assert float(row["participant.payoff"]) == float(person["earnings"])
        group = row[f"{subject.treatment.game.app}.1.group.id_in_subsession"]
        assert group == str(subject.group.number)


@pytest.mark.parametrize(
    ("people", "changes", "message"),
    [
        (2, {"goal": 0}, "goal = 0"),
        (2, {"participation_fee": 3}, "show_up_fee"),
        (2, {"platform": "prolific"}, "completed in completion_codes"),
        (1, {}, "needs 2 players"),
    ],
)
def test_a_bad_session_is_refused_with_its_cause(server, people, changes, message):
    with pytest.raises(ValueError, match=message):
        server.create_session("two_players", people, **changes)


def test_the_admins_form_keeps_cents_and_names_a_bad_setting_without_a_traceback(tmp_path):
    (tmp_path / "study.toml").write_text('[defaults]\nprize = 1\ncomputer = "random"')

    async def create(server, prize):
        form = {"session_config": "commit", "num_participants": "2", "commit.prize": prize}
        async with open_socket(server, "/create_session", server.admin()) as socket:
            await socket.send(json.dumps(form))
            return await receive(socket, lambda message: "progress" not in message)

    with SeededServer(tmp_path) as server:
        code = asyncio.run(create(server, "0.50"))["session_url"].rpartition("/")[2]
        assert str(server.recorded(code).design.treatments[0].prize) == "0.50"
        refusal = json.dumps(asyncio.run(create(server, "a lot")))
    assert "Bad setting prize" in refusal
    assert "Traceback" not in refusal
