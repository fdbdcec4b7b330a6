"""A study that has lost its record or its ledger must refuse, and never say that nobody is owed."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from lab.record.known_sessions import KNOWN_SESSIONS_FILE
from lab.record.store import RECORD_FILE, Store
from solver.errors import InputError
from tests.jrg.studies import finish, opened, paid, played
from tests.lab.crowd import Crowd
from tests.support.commands import jrg, jrg_json


@pytest.mark.parametrize("loss", ["deleted", "emptied", "older"])
def test_every_command_refuses_a_study_without_its_record(tmp_path, capsys, loss):
    opened(tmp_path, code="first").store.close()
    older = (tmp_path / RECORD_FILE).read_bytes()
    played(tmp_path, ["1", "2"]).store.close()
    (tmp_path / RECORD_FILE).write_bytes(older if loss == "older" else b"")
    if loss == "deleted":
        (tmp_path / RECORD_FILE).unlink()
    for command in (["pay"], ["export", "--out", tmp_path / "out"], ["backup"]):
        status, _, error = jrg(capsys, *command, "--study", tmp_path)
        assert (status, "record is missing or lacks" in error) == (2, True)
    with pytest.raises(InputError, match=f"session\\).*move away {KNOWN_SESSIONS_FILE}"):
        Store.at(tmp_path, None, writer=True)
    (tmp_path / KNOWN_SESSIONS_FILE).unlink()
    Store.at(tmp_path, None, writer=True).close()


@pytest.mark.parametrize("trace", ["ledger.json", "db.sqlite3"])
def test_a_folder_without_the_list_of_sessions_is_known_by_other_traces(tmp_path, capsys, trace):
    played(tmp_path, ["1", "2"]).store.close()
    if trace == "ledger.json":
        paid(capsys, tmp_path)
    else:
        with closing(sqlite3.connect(tmp_path / trace)) as otree:
            otree.execute("CREATE TABLE otree_session AS SELECT 0 AS is_demo")
    for name in (RECORD_FILE, KNOWN_SESSIONS_FILE):
        (tmp_path / name).unlink()
    with pytest.raises(InputError, match=f"move away .*{trace}"):
        Store.at(tmp_path, None, writer=True)


@pytest.mark.parametrize("content", [None, "", '{"format": 1}', '{"format": 1, "batches": []}'])
def test_a_lost_ledger_stops_all_payment_until_it_is_recovered(tmp_path, capsys, content):
    crowd = played(tmp_path, ["1", "2"])
    paid(capsys, tmp_path, "--out", tmp_path / "elsewhere")
    ledger = tmp_path / "payments/ledger.json"
    ledger.unlink() if content is None else ledger.write_text(content)
    status, _, error = jrg(capsys, "pay", "--study", tmp_path)
    assert status == 2 and "ledger.json" in error and "--recover-ledger" in error
    assert jrg_json(capsys, "pay", "--study", tmp_path, "--recover-ledger") == {"batches": 1}
    finish(crowd, ["3", "4"])
    assert list(paid(capsys, tmp_path)[0]) == ["3", "4"]


def test_a_newer_ledger_is_neither_read_nor_replaced(tmp_path, capsys):
    played(tmp_path, ["1", "2"])
    paid(capsys, tmp_path)
    (tmp_path / "payments/ledger.json").write_text('{"format": 4}')
    for options in ([], ["--recover-ledger"]):
        assert "newer jrg" in jrg(capsys, "pay", "--study", tmp_path, *options)[2]


def test_a_host_that_wipes_its_disk_pays_nobody_twice(tmp_path, postgres, monkeypatch, capsys):
    with closing(Store.at(tmp_path, postgres, writer=True)) as store:
        crowd = finish(Crowd(4, store=store), ["1", "2"])
        assert "Check DATABASE_URL" in jrg(capsys, "pay", "--study", tmp_path)[2]
        monkeypatch.setenv("DATABASE_URL", postgres)
        assert list(paid(capsys, tmp_path)[0]) == ["1", "2"]
        shutil.rmtree(tmp_path)
        tmp_path.mkdir()
        finish(crowd, ["3", "4"])
        assert "is missing, yet batch 1 was entered" in jrg(capsys, "pay", "--study", tmp_path)[2]
        jrg_json(capsys, "pay", "--study", tmp_path, "--recover-ledger")
        assert list(paid(capsys, tmp_path)[0]) == ["3", "4"]
