import asyncio
import json
import zipfile

import pytest

from lab.record.store import Store
from lab.simulated.server import PrivateServer, client
from lab.study.backup import back_up
from lab.study.payments import read_ledger
from tests.support.commands import jrg
from tests.support.sockets import Table, play_through, receive, simulated_subjects


def test_a_backup_taken_during_play_resumes_in_a_new_folder(
    tmp_path, database, request, monkeypatch, capsys
):
    archive = tmp_path / "copy.zip"

    async def interrupted(server):
        async with Table(server, goal=15) as table:
            await table.sockets[0].send(json.dumps(table.roll))
            await receive(table.sockets[1])
            assert jrg(capsys, "backup", "--study", server.study, "--out", archive)[0] == 0
            assert jrg(capsys, "restore", archive, "--study", server.study)[0] == 2
            return table, table.stored_moves

    for name, url in database.items():
        monkeypatch.setenv(name, url)
    with PrivateServer(tmp_path / "old", database) as old:
        table, before = asyncio.run(interrupted(old))
    if database:
        status, _, error = jrg(capsys, "restore", archive, "--study", tmp_path / "new")
        assert (status, "has tables" in error) == (2, True)
        database = {"DATABASE_URL": request.getfixturevalue("new_postgres")()}
        monkeypatch.setenv("DATABASE_URL", database["DATABASE_URL"])
    assert jrg(capsys, "restore", archive, "--study", tmp_path / "new")[0] == 0

    with PrivateServer(tmp_path / "new", database) as new:
        table.server = new
        assert table.stored_moves == before != []
        urls = [url.replace(old.url, new.url) for url in table.session.start_urls]
        session = table.session._replace(start_urls=urls)
        asyncio.run(play_through(new, session, simulated_subjects(new, session)))
        assert sorted("$6.00" in client().get(url).text for url in urls) == [False, True]


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/study.toml").write_text("# saved")
    Store.at(tmp_path / "study", None, writer=True).close()
    back_up(tmp_path / "study", tmp_path / "copy.zip")
    return tmp_path / "copy.zip"


def test_a_restore_sets_aside_what_was_in_the_way(tmp_path, archive, capsys):
    study = tmp_path / "study"
    for name in ("record.sqlite3", "record.sqlite3-wal", "study.toml"):
        (study / name).write_text("newer")
    assert jrg(capsys, "restore", archive, "--study", study)[0] == 0
    assert [path.read_text() for path in study.glob("replaced-*/[rs]*[3l]")] == ["newer"] * 3
    assert (study / "study.toml").read_text() == "# saved"


@pytest.mark.parametrize(
    ("saved", "own", "kept"), [("ab", "a", "ab"), ("a", "ab", "ab"), ("ab", "ac", None)]
)
def test_a_restore_keeps_the_ledger_that_has_paid_more(tmp_path, archive, capsys, saved, own, kept):
    study = tmp_path / "study"
    (study / "payments").mkdir()

    def enter(times):
        batches = [{"number": n, "time": t, "payments": []} for n, t in enumerate(times, 1)]
        (study / "payments/ledger.json").write_text(json.dumps({"format": 1, "batches": batches}))

    enter(saved)
    back_up(study, tmp_path / "paid.zip")
    enter(own)
    assert jrg(capsys, "restore", tmp_path / "paid.zip", "--study", study)[0] == (0 if kept else 2)
    assert "".join(batch.time for batch in read_ledger(study)) == (kept or own)


def test_a_damaged_or_newer_backup_is_refused(tmp_path, archive, capsys):
    archive.write_bytes(archive.read_bytes()[:-30])
    assert "is damaged" in jrg(capsys, "restore", archive, "--study", tmp_path / "new")[2]
    with zipfile.ZipFile(archive, "w") as newer:
        newer.writestr("backup.json", '{"format": 2, "record": 1}')
    assert "newer jrg" in jrg(capsys, "restore", archive, "--study", tmp_path / "new")[2]
