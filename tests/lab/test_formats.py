"""A study as each format stored it must open in every release. Never make an archive anew.

Their subjects are simulated. One session is finished and paid, and the others are under way: in
format 1 each game; in format 2 a design with parts and an own app, and an own game; and in format 3
single turns, and a list of prices. The folder "exported" holds what `jrg export` wrote at the
time.
"""

import asyncio
from pathlib import Path
from random import Random

from lab.simulated.server import CreatedSession
from lab.simulated.subject import OWN_PAGE, SimulatedSubject
from lab.study.sessions import read_sessions
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows
from tests.support.server import SeededServer
from tests.support.sockets import at_random, play_through


class Investor(SimulatedSubject):
    def _form(self):
        return super()._form() | ({"stake": "40"} if self.page == OWN_PAGE else {})


def restore(capsys, number, study):
    archive = Path(__file__).with_name(f"format_{number}.zip")
    assert jrg(capsys, "restore", archive, "--study", study)[0] == 0
    assert jrg(capsys, "pay", "--study", study, "--paid-since-backup", "nothing")[0] == 0
    return study


def export_as_before(capsys, study, out, *options):
    notes = jrg_json(capsys, "export", "--study", study, "--out", out, *options)["notes"]
    tables = list((study / "exported").glob("*.csv"))
    assert len(tables) >= 4
    for table in tables:
        for then, now in zip(read_rows(table), read_rows(out / table.name), strict=True):
            assert then.items() <= now.items()
    return notes


def play_on(server):
    for recorded in read_sessions(server.study):
        urls = [f"{server.url}/InitializeParticipant/{code}" for code in recorded.subjects]
        session = CreatedSession(recorded.code, urls)
        subjects = [Investor(url, recorded, at_random, Random(0)) for url in urls]
        asyncio.run(play_through(server, session, subjects))


def test_format_1_exports_the_same_pays_nobody_twice_and_plays_on(tmp_path, capsys):
    study = restore(capsys, 1, tmp_path / "study")
    with SeededServer(study) as server:
        export_as_before(capsys, study, tmp_path / "now", "--keep-codes")
        assert jrg_json(capsys, "pay", "--study", study)["payments"] == []
        jrg_json(capsys, "export", "--study", study, "--out", tmp_path / "public")
        public = "".join(path.read_text("utf-8") for path in (tmp_path / "public").iterdir())
        assert not [code for s in read_sessions(study) for code in s.subjects if code in public]
        play_on(server)
    batch = jrg_json(capsys, "pay", "--study", study)
    assert (batch["batch"], len(batch["payments"]), batch["totals"]) == (2, 6, {"$": "33.00"})


def test_format_2_exports_the_same_pays_nobody_twice_and_plays_on(tmp_path, capsys):
    study = restore(capsys, 2, tmp_path / "study")
    with SeededServer(study) as server:
        assert export_as_before(capsys, study, tmp_path / "now") == []
        assert jrg_json(capsys, "pay", "--study", study)["payments"] == []
        assert jrg_json(capsys, "pay", "--study", study, "--again", 1)["totals"] == {"$": "17.20"}
        play_on(server)
    batch = jrg_json(capsys, "pay", "--study", study)
    assert (batch["batch"], len(batch["payments"])) == (2, 3)
    assert not {"8o2i7fb6", "sk5uz01w"} & {each["participant"] for each in batch["payments"]}


def test_format_3_exports_the_same_pays_nobody_twice_and_plays_on(tmp_path, capsys):
    study = restore(capsys, 3, tmp_path / "study")
    with SeededServer(study) as server:
        assert export_as_before(capsys, study, tmp_path / "now") == []
        assert jrg_json(capsys, "pay", "--study", study)["payments"] == []
        play_on(server)
    batch = jrg_json(capsys, "pay", "--study", study)
    assert (batch["batch"], len(batch["payments"])) == (2, 2)
