"""A study's own oTree apps and games, on a real server."""

import asyncio
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from design import load_design, pay
from lab.simulated.server import client
from lab.simulated.subject import OWN_PAGE, admit
from solver.errors import InputError
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows
from tests.support.server import SeededServer
from tests.support.sockets import simulated_subjects
from tests.support.waiting import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"
SETTINGS = """
[defaults]
games = 1
goal = 10
practice_games = 0
computer = "random"
[sessions.first]
based_on = "two_players"
app_sequence = ["onboarding", "trust", "jrg_free_roll", "payout"]
real_world_currency_per_point = 0.03
factor = 1.5
seconds = 1
"""


@pytest.fixture
def study(tmp_path):
    shutil.copytree(Path(__file__).with_name("apps"), tmp_path / "study")
    (tmp_path / "study" / "study.toml").write_text(SETTINGS)
    return tmp_path / "study"


def test_an_app_before_the_games_waits_only_for_those_who_consented(study, capsys, tmp_path):
    with SeededServer(study) as server:
        session = server.create_session("first", 3)
        giver, absent, decliner = simulated_subjects(server, session)
        refusal = client().post(client().get(decliner.url).url, {"consent": "no"})
        assert "/Earnings/" in refusal.url

        async def reach_the_app():
            await admit([giver, absent], lambda: server.recorded(session.code))
            await asyncio.gather(*(one.go_until(OWN_PAGE) for one in (giver, absent)))

        asyncio.run(reach_the_app())
        assert "/Together/" in client().post(giver.url, {"given": 4}).url
        # The other's time runs out after a restart, and their browser stays closed.
        server.kill()
        server.start()
        eventually(lambda: "/Together/" not in client().get(giver.url).url)

        async def finish():
            for one in (giver, absent):
                await one.consent()
            await asyncio.gather(giver.go_until(), absent.go_until())

        asyncio.run(finish())
        assert "Task: trust" in client().get(giver.url).text
        reported = server.rest("POST", f"/api/get_session/{session.code}").json()["participants"]
        recorded = server.recorded(session.code)

    people = [recorded.subjects[one.code] for one in (giver, absent, decliner)]
    from_app = [sum(result.line.amount for result in person.apps.values()) for person in people]
    assert from_app == [Decimal("0.36"), Decimal("0.48"), 0]
    totals = {p.code: pay.total(p.earnings(recorded.design)) for p in people}
    assert sum(totals.values()) == Decimal("16.84")
    assert {p["code"]: Decimal(str(p["payoff_in_real_world_currency"])) for p in reported} == totals
    payments = jrg_json(capsys, "pay", "--study", study)["payments"]
    assert {p["participant"]: Decimal(p["amount"]) for p in payments} == totals

    jrg_json(capsys, "export", "--study", study, "--out", tmp_path / "data", "--keep-codes")
    table = {row["participant"]: row for row in read_rows(tmp_path / "data" / "trust.csv")}
    assert {code: (row["given"], row["group_pot"]) for code, row in table.items()} == {
        giver.code: ("4", "4"),
        absent.code: ("0", "4"),
    }
    covariates = {r["participant"]: r for r in read_rows(tmp_path / "data" / "participants.csv")}
    assert [covariates[giver.code][name] for name in ("trust_given", "generous")] == ["4", "1"]

    assert jrg(capsys, "backup", "--study", study, "--out", tmp_path / "copy.zip")[0] == 0
    assert jrg(capsys, "restore", tmp_path / "copy.zip", "--study", tmp_path / "again")[0] == 0
    app = tmp_path / "again" / "trust" / "__init__.py"
    app.write_text(
        app.read_text().replace("    given =", "    note = models.StringField()\n    given =")
    )
    with SeededServer(tmp_path / "again") as server:
        assert len(server.create_session("first", 2).start_urls) == 2


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"trust"', '"trusts"', "holds no oTree app.*Did you mean 'trust'"),
        ("factor", "fcator", "Unknown setting 'fcator'"),
    ],
)
def test_a_slip_is_refused_at_the_start(study, right, wrong, message):
    (study / "study.toml").write_text(SETTINGS.replace(right, wrong))
    with pytest.raises(InputError, match=message):
        load_design("first", study)


def test_an_app_cannot_take_the_name_of_a_package(study):
    (study / "trust").rename(study / "random")
    (study / "study.toml").write_text(SETTINGS.replace('"trust"', '"random"'))
    with pytest.raises(InputError, match="Python already has a module named random"):
        load_design("first", study)


def test_losses_never_touch_the_fee_for_taking_part():
    tasks = [pay.app_line("trust", Decimal("-1.505"))]
    lines = pay.earnings(load_design("two_players"), "completed", tasks=tasks)
    assert [str(line.amount) for line in lines] == ["5.00", "-1.50", "1.50"]


def test_the_example_study_is_piloted_with_its_apps_bot(tmp_path, capsys):
    arguments = ("--study", EXAMPLES, "--design", "balloon", "--subjects", 4, "--set", "balloons=2")
    result = jrg_json(capsys, "pilot", *arguments, "--out", tmp_path)
    assert {each["treatment"] for each in result["treatments"]} == {"free", "in advance"}
    rounds = read_rows(tmp_path / "investment.csv")
    assert len(rounds) == 8 and len({row["stake"] for row in rounds}) > 1


@pytest.mark.parametrize("change", ["gone", "edited"])
def test_a_study_outlasts_its_games_code(tmp_path, capsys, change):
    study = tmp_path / "study"
    shutil.copytree(EXAMPLES / "balloon", study / "balloon")
    (study / "study.toml").write_text(
        '[sessions.balloon]\ngame = "balloon"\ngames = 2\nballoons = 2'
    )
    with SeededServer(study) as server:
        session = server.create_session("balloon", 2, onboarding=False, pumping="in advance")
        done, waiting = simulated_subjects(server, session)

        async def play():
            await admit([done, waiting], lambda: server.recorded(session.code))
            await done.go_until()

        asyncio.run(play())
        page = client().get(done.url).text
    owed = jrg_json(capsys, "pay", "--study", study, "--dry-run")["payments"]
    jrg_json(capsys, "export", "--study", study, "--out", tmp_path / "then")

    later = study.rename(tmp_path / "later")
    if change == "gone":
        shutil.rmtree(later / "balloon")
    else:
        rules = later / "balloon" / "rules.py"
        rules.write_text(rules.read_text().replace('"pump", "collect"', '"blow", "collect"'))
    assert jrg_json(capsys, "pay", "--study", later)["payments"] == owed != []
    status, _, warning = jrg(capsys, "export", "--study", later, "--out", tmp_path / "now")
    assert status == 0 and "lacks the game's own columns" in warning and "'balloon'" in warning
    then, now = (read_rows(tmp_path / name / "balloon_decisions.csv") for name in ("then", "now"))
    assert [(r["move"], r["faces"]) for r in now] == [(r["move"], r["faces"]) for r in then]
    with SeededServer(later) as again:
        assert client().get(done.url.replace(server.url, again.url)).text == page
        assert client().get(waiting.url.replace(server.url, again.url)).ok
