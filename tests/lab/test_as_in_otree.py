"""The same apps say, store and pay the same under `otree prodserver` and under `jrg serve`."""

import asyncio
import csv
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from lab.simulated.server import PrivateServer, client
from tests.lab.visitors import Visitor, with_apps
from tests.support.commands import jrg_json
from tests.support.files import read_rows
from tests.support.server import SeededServer
from tests.support.sockets import play_through, simulated_subjects
from tests.support.waiting import eventually

APPS = ["shop", "gift", "pairs"]
STOCK = """
SESSION_CONFIGS = [dict(name="own", num_demo_participants=2, app_sequence={apps})]
SESSION_CONFIG_DEFAULTS = dict(
    participation_fee=2.5, real_world_currency_per_point=0.03, seconds=3, trials={{1: 5}}
)
USE_POINTS, REAL_WORLD_CURRENCY_CODE, LANGUAGE_CODE = {points}, "GBP", "en"
THOUSAND_SEPARATOR, SECRET_KEY = " ", "for a test"
"""
OURS = """
[otree]
use_points = {points}
THOUSAND_SEPARATOR = " "
GBAT_INACTIVE_SECONDS_UNTIL_PROMPT = 100
[sessions.own]
based_on = "against_computer"
app_sequence = {apps}
onboarding = false
computer = "random"
computer_seconds = 0
games = 1
goal = 5
prize = 0
currency = "£"
show_up_fee = 2.50
real_world_currency_per_point = 0.03
seconds = 3
trials = {{ 1 = 5 }}
"""


def go_through_the_apps(server):
    session = server.create_session("own", 2)
    ann, bob = people = [Visitor(server, url) for url in session.start_urls]
    for person, boxes in zip(people, ([3, 1, 4], [2]), strict=True):
        asyncio.run(person.talk(*boxes))
        person.submit("Boxes")
        asyncio.run(person.talk("hello"))
    ann.submit("Call")
    ann.submit("Wish", wish=4)
    ann.submit("Gift")
    bob.submit("Call")
    # oTree takes a browser's word for a timeout only once the time is nearly up.
    eventually(lambda: "/Wish/" not in client().post(bob.page.url, {"timeout_happened": 1}).url)
    for person, offer in zip(people, (10, 3), strict=True):
        person.submit("Offer", offer=offer)
    for person in people:
        person.reload()
    for person in people:
        person.submit("Total")
    return session, [person.heard for person in people]


def table(server, path):
    """Sorted, since on PostgreSQL oTree gives rows in any order."""
    head, *rows = server.rest("GET", path).content.decode("utf-8-sig").splitlines()
    return list(csv.DictReader([head, *sorted(rows)]))


def stored(server):
    def own_columns(row):
        return {k: v for k, v in row.items() if k.startswith(("player.", "group.", "subsession."))}

    tables = {a: list(map(own_columns, table(server, f"/api/export_app?app={a}"))) for a in APPS}
    for row in tables["pairs"]:
        # Grouping by arrival seats people in the order that the database happens to give.
        del row["player.id_in_group"]
    return tables | {"boxes": table(server, "/api/export_app_custom?app=shop")}


def owed(server, session):
    """As a script works it out from the REST API."""
    told = server.rest("GET", f"/api/sessions/{session.code}").json()
    fee = told["config"]["participation_fee"]
    return sorted(
        Decimal(f"{fee + p['payoff_in_real_world_currency']:.2f}") for p in told["participants"]
    )


@pytest.mark.parametrize("points", [True, False], ids=["points", "money"])
def test_apps_say_store_and_pay_the_same(tmp_path, database, points, request, monkeypatch, capsys):
    project, study = with_apps(tmp_path / "project"), with_apps(tmp_path / "study")
    (project / "_static").mkdir()
    (project / "settings.py").write_text(STOCK.format(apps=APPS, points=points))
    apps = ["onboarding", *APPS, "jrg_free_roll", "payout"]
    (study / "study.toml").write_text(OURS.format(apps=apps, points=str(points).lower()), "utf-8")
    apart = {name: request.getfixturevalue("new_postgres")() for name in database}
    command = [str(Path(sys.executable).with_name("otree")), "prodserver", "127.0.0.1:{port}"]
    stock = PrivateServer(project, apart | {"OTREE_PRODUCTION": "1"}, command)
    try:
        stock.start()
        session, said = go_through_the_apps(stock)
        kept, pay = stored(stock), owed(stock, session)
    finally:
        stock.kill(with_children=True)
    assert [len(heard) for heard in said] == [10, 6] and len(kept["boxes"]) == 4

    with SeededServer(study, database) as server:
        session, ours = go_through_the_apps(server)
        assert ours == said
        asyncio.run(play_through(server, session, simulated_subjects(server, session)))
        for name, rows in stored(server).items():
            assert rows == kept[name], name
        assert owed(server, session) == pay
    for name, url in database.items():
        monkeypatch.setenv(name, url)
    payments = jrg_json(capsys, "pay", "--study", study)["payments"]
    assert sorted(Decimal(payment["amount"]) for payment in payments) == pay
    jrg_json(capsys, "export", "--study", study, "--out", tmp_path / "data")
    exported = [(r["boxes"], r["late"]) for r in read_rows(tmp_path / "data/shop.csv")]
    assert sorted(exported) == sorted((r["player.boxes"], r["player.late"]) for r in kept["shop"])
