"""A study as format 1 stored it must open in every release. Never make the archive anew.

Its subjects are simulated. One session is finished and paid, and one of each game is under way.
The folder "exported" holds what `jrg export` wrote at the time.
"""

import asyncio
from pathlib import Path

from lab.simulated.server import CreatedSession, PrivateServer
from lab.study.sessions import read_sessions
from tests.support.commands import jrg, jrg_json
from tests.support.files import read_rows
from tests.support.sockets import play_through, simulated_subjects


def test_it_exports_the_same_pays_nobody_twice_and_plays_on(tmp_path, capsys):
    study = tmp_path / "study"
    assert (
        jrg(capsys, "restore", Path(__file__).with_name("format_1.zip"), "--study", study)[0] == 0
    )
    with PrivateServer(study) as server:
        (note,) = jrg_json(capsys, "export", "--study", study, "--out", tmp_path / "now")["notes"]
        assert "--hide-codes" in note
        tables = list((study / "exported").iterdir())
        assert len(tables) == 5
        for table in tables:
            for then, now in zip(
                read_rows(table), read_rows(tmp_path / "now" / table.name), strict=True
            ):
                assert then.items() <= now.items()
        assert jrg_json(capsys, "pay", "--study", study)["payments"] == []
        jrg_json(capsys, "export", "--study", study, "--out", tmp_path / "public", "--hide-codes")
        public = "".join(path.read_text() for path in (tmp_path / "public").iterdir())
        assert not [code for s in read_sessions(study) for code in s.subjects if code in public]

        for recorded in read_sessions(study):
            urls = [f"{server.url}/InitializeParticipant/{code}" for code in recorded.subjects]
            session = CreatedSession(recorded.code, urls)
            asyncio.run(play_through(server, session, simulated_subjects(server, session)))
    batch = jrg_json(capsys, "pay", "--study", study)
    assert (batch["batch"], len(batch["payments"]), batch["totals"]) == (2, 6, {"$": "33.00"})
