"""The experimenter's pages on a study from the first release, which has an app of its own."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from lab.simulated.server import client
from lab.study.payments import read_ledger
from lab.study.payments.copies import enter_paid
from lab.study.restore import restore
from lab.study.sessions import read_sessions
from tests.admin.desk import Desk, words_of
from tests.support.server import SeededServer

LAB = Path(__file__).parents[1] / "lab"
MARKUP = "<img src=x onerror=alert(1)>"
SETTINGS = f"""
[sessions.own]
based_on = "free_and_commit"
display_name = "{MARKUP}"
computer = "random"
app_sequence = ["onboarding", "trust", "jrg_games", "payout"]
factor = 1.5
seconds = 1
parts = [{{ label = "{MARKUP}", opponent = "people" }}, {{ label = "second", prize = 7 }}]
survey = [{{ name = "why", text = "{MARKUP}?", kind = "text", treatments = "second" }}]
"""
# Sessions that have been quiet for a day are not in the server's memory.
DAY_LATER = "lab.live.hall._RESUME_SECONDS = -1e9"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    study = tmp_path_factory.mktemp("released") / "study"
    restore(LAB / "format_1.zip", study)
    enter_paid(study, ["nothing"])
    shutil.copytree(LAB / "apps", study, dirs_exist_ok=True)
    (study / "study.toml").write_text(SETTINGS)
    with SeededServer(study, first=DAY_LATER) as server:
        yield Desk(server)


def test_old_sessions_are_listed_with_progress_and_cost(desk):
    while "still being counted" in (page := desk.get("sessions").text):
        pass
    first, *others = read_sessions(desk.server.study)
    assert all(f'id="session-{session.code}"' in page for session in others)
    paid = sum(float(payment.amount) for payment in read_ledger(desk.server.study)[0].payments)
    people = len(first.subjects)
    progress = f"{people} of {people} came · {people} done · 0 declined · cost so far ${paid:.2f}"
    assert progress in words_of(page)
    assert "simulated subjects" in page


def test_a_batch_is_entered_once_however_often_its_form_is_sent(desk):
    words = words_of(desk.get("payments").text)
    assert "not paid yet: 6. Not yet paid" in words and "Nobody is owed anything new" in words
    agreed = re.search(r'name="agreed" value="(.*?)"', desk.get("payments?unfinished=1").text)[1]
    first, files = desk.make("pay", agreed=agreed, unfinished=1)
    second, again = desk.make("pay", agreed=agreed, unfinished=1)
    assert "Batch 2 pays $30.00" in first and "This is batch 2 again" in second
    assert files["sheet.csv"] == again["sheet.csv"]
    assert files["sheet.csv"] == (desk.server.study / "payments/batch-2/sheet.csv").read_bytes()
    assert len(read_ledger(desk.server.study)) == 2


def test_the_export_and_a_backup_can_be_downloaded_and_nothing_else(desk, tmp_path):
    code = read_sessions(desk.server.study)[0].code
    words, files = desk.make("export", session=code)
    assert "Sessions in this export: 1." in words
    assert "data/decisions.csv" in zipfile.ZipFile(io.BytesIO(*files.values())).namelist()
    (tmp_path / "backup.zip").write_bytes(*desk.make("backup")[1].values())
    restore(tmp_path / "backup.zip", tmp_path / "again")
    assert read_sessions(tmp_path / "again")[0].code == code
    job = re.search(r"jobs/\w+", desk.get("data").text)[0]
    assert desk.get(f"{job}/files/request.json").status_code == 404
    assert "nosuch" in desk.make("export", session="nosuch")[0]


def test_the_texts_cover_every_part_the_survey_and_own_apps(desk):
    page = desk.get("designs/own/texts").text
    words = words_of(page)
    assert words.count("Taking part in this study") == 1
    assert "worth $1.00" in words.split("Instructions in the part")[1]
    assert "worth $7.00" in words.split("Instructions in the part second")[1]
    assert f"The survey in the part second {MARKUP}?" in words
    assert "trust/Give.html" in words


def test_a_trial_alone_overrules_each_parts_opponent(desk):
    page = desk.post("designs/own/try", {"with": "computer"})
    assert page.ok
    trial = read_sessions(desk.server.study)[-1]
    assert trial.demo and {part.opponent for part in trial.design.treatments} == {"computer"}


def test_a_form_names_its_faults_and_then_creates_a_session(desk):
    def errors(**form):
        return desk.post("designs/own/new", {"session.places": 2} | form).json()["errors"]

    assert errors(seconds="soon") == {"seconds": "Input should be a whole number."}
    assert set(errors(**{"session.places": 10**6, "session.room": "no"})) == {
        "session.places",
        "session.room",
    }
    assert "completion_codes.completed" in errors(platform="prolific", create=1)
    made = desk.post("designs/own/new", {"session.places": 2, "factor": "2", "create": 1}).json()
    code = made["go"].split("/")[-1]
    config = desk.server.rest("POST", f"/api/get_session/{code}").json()["config"]
    assert repr(config["factor"]) == "2.0"


def test_what_people_wrote_stays_text(desk):
    code, urls = desk.server.create_session("own", 2, onboarding=False)
    client().get(urls[0], params={"participant_label": MARKUP})
    paths = ["", "designs/own/new", "designs/own/texts", "sessions", f"sessions/{code}"]
    paths += [
        f"payments?session={code}&unfinished=1",
        f"data?session={MARKUP}",
        f"sessions/{MARKUP}",
    ]
    for path in paths:
        page = desk.get(path).text
        assert "&lt;img src=x" in page and MARKUP not in page, path
