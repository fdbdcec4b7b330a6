import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from scipy.stats import chisquare

from lab.record import store as record
from lab.record.game import roll_dice
from lab.record.store import RECORD_FILE, Event, Store, StoreError
from solver.errors import InputError

EVENTS = [Event("s", number, 1.5, "paused", {"paused": True}) for number in range(3)]


@pytest.fixture
def opened(tmp_path, database):
    stores = []

    def open_store(writer=True):
        for store in stores:
            store.close()
        stores.append(Store.at(tmp_path, database.get("DATABASE_URL"), writer=writer))
        return stores[-1]

    yield open_store
    stores[-1].close()


@pytest.mark.parametrize("writer", [True, False])
def test_closing_lets_go_of_the_file(tmp_path, writer):
    Store.at(tmp_path, None, writer=True).close()
    store = Store.at(tmp_path, None, writer=writer)
    assert (tmp_path / f"{RECORD_FILE}-wal").exists()
    store.close()
    assert [path.name for path in tmp_path.glob(f"{RECORD_FILE}*")] == [RECORD_FILE]


def test_a_commit_reaches_the_disk_on_macos_too(tmp_path):
    with closing(Store.at(tmp_path, None, writer=True)) as store:
        settings = [store._engine.scalar(f"PRAGMA {n}") for n in ("synchronous", "fullfsync")]
    assert settings == [2, 1]


def test_events_are_stored_all_or_none(opened):
    store = opened()
    store.append(EVENTS[:1])
    with pytest.raises(StoreError):
        store.append([EVENTS[1], EVENTS[0]._replace(data={"paused": False})])
    assert opened(writer=False).events("s") == EVENTS[:1]


@pytest.mark.parametrize(
    "failing", [["do_commit"], ["do_execute"], ["do_execute", "do_rollback"]], ids="+".join
)
def test_a_failed_write_gives_its_connection_back(opened, monkeypatch, failing):
    store = opened()
    dialect = store._engine.dialect

    def fail(*_):
        raise dialect.dbapi.OperationalError("disk full")

    with monkeypatch.context() as outage:
        for step in failing:
            outage.setattr(dialect, step, fail)
        with pytest.raises(StoreError) as kept:
            store.append(EVENTS[:1])
    # The hall keeps the error, and so whatever its traceback refers to.
    assert kept.match("disk full")
    assert store._engine.pool.checkedout() == 0
    assert store.events("s") == []
    store.append(EVENTS[:1])
    assert store.events("s") == EVENTS[:1]


def test_a_commit_whose_answer_was_lost_is_not_stored_twice(opened):
    store = opened()
    store.append(EVENTS[:2])
    store._in_doubt = True
    store.append(EVENTS)
    assert store.events("s") == EVENTS


CREATED = Event("s", 0, 1.5, "created", {})


def test_a_migration_runs_once_and_an_older_release_then_refuses_the_record(opened, monkeypatch):
    opened().append([CREATED])
    with monkeypatch.context() as newer:
        newer.setattr(
            record, "MIGRATIONS", [*record.MIGRATIONS, lambda events: [EVENTS[len(events)]]]
        )
        assert opened(writer=False).events("s") == [CREATED]
        opened()
        assert opened().events("s") == [CREATED, EVENTS[1]]
    with pytest.raises(InputError, match="format 4, from a newer jrg"):
        opened()


def test_a_failed_migration_changes_nothing(opened, monkeypatch):
    opened().append([CREATED])
    steps = [lambda events: [EVENTS[1]], lambda events: [EVENTS[1]]]
    with monkeypatch.context() as newer, pytest.raises(StoreError):
        newer.setattr(record, "MIGRATIONS", [*record.MIGRATIONS, *steps])
        opened()
    assert opened().events("s") == [CREATED]


def test_a_newer_record_is_left_untouched(tmp_path):
    Store.at(tmp_path, None, writer=True).close()
    with closing(sqlite3.connect(tmp_path / RECORD_FILE)) as connection, connection:
        connection.execute("UPDATE jrg_format SET version = 99")
    before = (tmp_path / RECORD_FILE).read_bytes()
    with pytest.raises(InputError, match="Nothing was changed"):
        Store.at(tmp_path, None, writer=True)
    assert (tmp_path / RECORD_FILE).read_bytes() == before


def test_two_folders_cannot_serve_one_postgres_database(postgres):
    with closing(Store(postgres, writer=True)), pytest.raises(StoreError, match="Another jrg"):
        Store(postgres, writer=True)


def test_dice_are_fair_and_follow_from_the_seed_the_game_and_the_step():
    pairs = Counter(roll_dice("seed", "game", step, 26)[::25] for step in range(20_000))
    assert len(pairs) == 36
    assert chisquare(list(pairs.values())).pvalue > 0.01
    rolls = [("a", "g", 0), ("a", "g", 0), ("b", "g", 0), ("a", "h", 0), ("a", "g", 1)]
    assert len({roll_dice(*roll, 20) for roll in rolls}) == 4
