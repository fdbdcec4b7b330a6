import asyncio
import json
import re
import shutil
import zipfile
from itertools import count

import pytest

from lab.record.store import Store
from lab.simulated.server import CreatedSession, client
from lab.study.backup import back_up
from lab.study.payments import paid_ids, read_ledger
from lab.study.restore import restore
from lab.study.sessions import read_sessions
from solver.errors import InputError
from tests.jrg.studies import finish, opened, paid, played
from tests.lab.histories.stops import stopped_after
from tests.support.commands import jrg, jrg_json
from tests.support.server import SeededServer
from tests.support.sockets import (
    CODES,
    NO_ONBOARDING,
    Table,
    play_through,
    receive,
    simulated_subjects,
)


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
    with SeededServer(tmp_path / "old", database) as old:
        table, before = asyncio.run(interrupted(old))
    if database:
        status, _, error = jrg(capsys, "restore", archive, "--study", tmp_path / "new")
        assert (status, "has tables" in error) == (2, True)
        database = {"DATABASE_URL": request.getfixturevalue("new_postgres")()}
        monkeypatch.setenv("DATABASE_URL", database["DATABASE_URL"])
    assert jrg(capsys, "restore", archive, "--study", tmp_path / "new")[0] == 0

    with SeededServer(tmp_path / "new", database) as new:
        table.server = new
        assert table.stored_moves == before != []
        urls = [url.replace(old.url, new.url) for url in table.session.start_urls]
        session = table.session._replace(start_urls=urls)
        asyncio.run(play_through(new, session, simulated_subjects(new, session)))
        assert sorted("$6.00" in client().get(url).text for url in urls) == [False, True]


def test_those_who_come_after_a_restore_inherit_nothing_and_are_paid(tmp_path, capsys):
    study, archive = tmp_path / "study", tmp_path / "copy.zip"

    def enter(session, query=""):
        link = f"{server.url}/enter/{server.recorded(session.code).entry}{query}"
        return client().request("GET" if query else "POST", link)

    def two_play(session, *queries):
        codes = [re.search(r"/p/(\w+)/", enter(session, query).url)[1] for query in queries]
        pair = CreatedSession(session.code, [f"{start}/{code}" for code in codes])
        asyncio.run(play_through(server, pair, simulated_subjects(server, pair)))
        return set(codes)

    def pay():
        batch = jrg_json(capsys, "pay", "--study", study)
        return {payment["participant"] for payment in batch["payments"]}, batch["totals"]

    with SeededServer(study) as server:
        start, settings = f"{server.url}/InitializeParticipant", NO_ONBOARDING | {"goal": 5}
        lab = server.create_session("two_players", 2, **settings)
        online = server.create_session(
            "two_players", 2, platform="generic", completion_codes=CODES, **settings
        )
        back_up(study, archive)
        first = two_play(lab, "", "") | two_play(online, "?id=anna", "?id=bert")
        seed = server.recorded(lab.code).seed
        assert pay() == (first, {"$": "22.00"})
        server.stop()
        restore(archive, study)
        server.start()
        assert "taken part" in enter(online, "?id=ANNA").text
        second = two_play(lab, "", "")
        assert server.recorded(lab.code).seed != seed
        assert [client().get(f"{start}/{code}").status_code for code in first] == [404] * 4
        assert pay() == (second, {"$": "11.00"})


def resumed(crowd, study):
    """The session as a server finds it after a restore."""
    crowd.store = Store.at(study, None, writer=True)
    crowd.restart()
    return crowd


def test_what_was_earned_after_the_backup_stays_owed_however_the_restore_is_stopped(
    tmp_path, capsys
):
    crowd, archive = opened(tmp_path / "study", platform="generic"), tmp_path / "copy.zip"
    shutil.rmtree(tmp_path / "study/texts")
    back_up(tmp_path / "study", archive)
    finish(crowd, ["anna", "bert"]).store.close()
    for writes in count():
        study = shutil.copytree(tmp_path / "study", tmp_path / str(writes))
        with stopped_after(writes) as fuse:
            restore(archive, study)
        try:
            assert len(read_sessions(study)) == 1
        except InputError as error:
            assert "Run jrg restore again" in str(error)
        if fuse.blown:
            restore(archive, study)
        assert set(paid_ids(study)) == {"anna", "bert"}
        amounts, notes = paid(capsys, study)
        assert amounts == {"anna": "0.00", "bert": "0.00", crowd.winner.label: "1.50"}
        assert "They keep their pay: anna, bert." in notes
        if not fuse.blown:
            break
    assert writes > 10


def test_a_seat_that_plays_again_after_a_restore_is_paid_once(tmp_path, capsys):
    def declines():
        crowd.live.record("left", subject="person0", outcome="declined", cause="own choice")
        crowd.hall.save()
        crowd.store.close()
        return paid(capsys, tmp_path)

    crowd = opened(tmp_path)
    crowd.arrive("07")
    crowd.hall.save()
    back_up(tmp_path, tmp_path / "copy.zip")
    assert declines() == ({"07": "5.00"}, "")
    restore(tmp_path / "copy.zip", tmp_path)
    resumed(crowd, tmp_path)
    assert declines()[0] == {}


def test_a_copy_that_cannot_know_what_was_paid_pays_nobody_until_it_is_told(tmp_path, capsys):
    study, archive = tmp_path / "study", tmp_path / "copy.zip"
    played(study, ["1", "2"]).store.close()
    back_up(study, archive)
    assert len(paid(capsys, study)[0]) == 2
    for name in ("told", "given"):
        restore(archive, tmp_path / name)
        status, _, error = jrg(capsys, "pay", "--study", tmp_path / name)
        assert (status, "cannot know who has been paid" in error) == (2, True)
    sheet = study / "payments/batch-1/sheet.csv"
    assert jrg(capsys, "pay", "--study", tmp_path / "told", "--paid-since-backup", sheet)[0] == 0
    shutil.copytree(study / "payments", tmp_path / "given/payments", dirs_exist_ok=True)
    assert [paid(capsys, tmp_path / name)[0] for name in ("told", "given")] == [{}, {}]


def test_a_copied_folder_does_not_pay_what_its_original_has_paid(
    tmp_path, database, monkeypatch, capsys
):
    for name, url in database.items():
        monkeypatch.setenv(name, url)
    played(tmp_path / "study", ["1", "2"]).store.close()
    shutil.copytree(tmp_path / "study", tmp_path / "copy")
    assert len(paid(capsys, tmp_path / "study")[0]) == 2
    jrg(capsys, "pay", "--study", tmp_path / "copy")
    assert not list(tmp_path.glob("copy/payments/batch-*"))


def test_a_backup_holds_all_that_an_app_may_need(tmp_path):
    study = tmp_path / "study"
    opened(study).store.close()
    (study / "data").mkdir()
    for name in ("shared.py", "data/items.csv"):
        (study / name).write_text("kept")
    back_up(study, tmp_path / "copy.zip")
    restore(tmp_path / "copy.zip", new := tmp_path / "new")
    assert (new / "shared.py").read_text() == (new / "data/items.csv").read_text() == "kept"


def test_a_restore_without_the_later_record_says_what_is_unknown(tmp_path, archive, capsys):
    restore(archive, tmp_path / "new")
    assert "without its later record" in paid(capsys, tmp_path / "new")[1]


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
