"""One table of events, in SQLite or PostgreSQL.

The record has a connection of its own, and on SQLite a file of its own. So a move never waits for
a page, and nothing that oTree commits or rolls back can touch it.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.engine import Connection
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.pool import QueuePool
from sqlalchemy.util import LRUCache

from lab.record import known_sessions, whereabouts
from lab.record.event import Event as Event
from lab.record.migrations import MIGRATIONS
from solver.errors import InputError, JrgError

RECORD_FILE = "record.sqlite3"

_ADVISORY_LOCK = int.from_bytes(b"jrg")
_METADATA = sa.MetaData()
_FORMAT = sa.Table("jrg_format", _METADATA, sa.Column("version", sa.Integer, nullable=False))
_EVENTS = sa.Table(
    "jrg_event",
    _METADATA,
    sa.Column("session", sa.Text, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("time", sa.Float(53), nullable=False),
    sa.Column("kind", sa.Text, nullable=False, index=True),
    sa.Column("data", sa.Text, nullable=False),
)
_INSERT = _EVENTS.insert()
# Apart from the others, because `jrg pay` makes it, in a record of any format.
_LEDGER = sa.Table("jrg_ledger", sa.MetaData(), sa.Column("copy", sa.Text, nullable=False))


class StoreError(JrgError):
    """The record cannot be read or written just now."""


def current_format() -> int:
    return len(MIGRATIONS) + 1


def postgres_url() -> str | None:
    """DATABASE_URL, if it is set. oTree would silently ignore a path to another SQLite file."""
    url = os.environ.get("DATABASE_URL")
    if not url or url == "sqlite:///db.sqlite3":
        return None
    if not url.startswith(("postgres://", "postgresql://")):
        raise InputError("DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
    if find_spec("psycopg2") is None:
        raise InputError("DATABASE_URL needs the PostgreSQL driver: pip install psycopg2-binary")
    return url


def sqlite_url(path: Path) -> Any:
    return sa.engine.url.URL("sqlite", database=str(path.resolve()))


class Store:
    """Not thread-safe for writing: the hall's lock serialises its use."""

    def __init__(self, url: Any, *, writer: bool = False, study: Path | None = None) -> None:
        """With `study`, it refuses a record that lacks a session which that folder has run."""
        self._writer = writer
        self.study = study
        # Read before the record, since a running server adds to the record first.
        self._known = known_sessions.read(study) if study else None
        self._in_doubt = False
        try:
            self._engine = self._make_engine(sa.engine.url.make_url(url))
        except (ArgumentError, ValueError):
            raise InputError("DATABASE_URL is not a valid database address.") from None
        # Otherwise the SQL that stores a move would be written anew for each.
        self._engine.update_execution_options(compiled_cache=LRUCache(8))
        try:
            self._check_format()
        except BaseException:
            self.close()
            raise

    @classmethod
    def of_study(cls, folder: Path, *, writer: bool = False) -> Self:
        whereabouts.check_here(folder)
        return cls.at(folder, postgres_url(), writer=writer)

    @classmethod
    def at(cls, folder: Path, postgres: str | None, *, writer: bool = False) -> Self:
        if postgres:
            return cls(postgres, writer=writer, study=folder)
        if not (folder / RECORD_FILE).exists():
            known_sessions.check(folder, known_sessions.read(folder), held=())
            if not writer:
                raise InputError(f"{folder} holds no study's data. Name the study with --study.")
        return cls(sqlite_url(folder / RECORD_FILE), writer=writer, study=folder)

    def append(self, events: Sequence[Event]) -> None:
        """Stores all of the events or none. After a failure, call it again with the same ones."""
        retry, self._in_doubt = self._in_doubt, True
        with self._transaction() as connection:
            # A connection lost during the commit leaves the outcome unknown.
            _insert(connection, [e for e in events if not (retry and self._holds(connection, e))])
        self._in_doubt = False
        if any(event.kind == "created" for event in events):
            self._list_sessions(events)

    def events(self, session: str) -> list[Event]:
        return self._select(_EVENTS.c.session == session, _EVENTS.c.number)

    def of_kind(self, kind: str) -> list[Event]:
        return self._select(_EVENTS.c.kind == kind, _EVENTS.c.time)

    def session_codes(self) -> list[str]:
        """From the oldest."""
        query = sa.select([_EVENTS.c.session]).where(_EVENTS.c.kind == "created")
        with self._transaction() as connection:
            return [row.session for row in connection.execute(query.order_by(_EVENTS.c.time))]

    def sessions_active_since(self, time: float) -> list[str]:
        query = sa.select([_EVENTS.c.session]).where(_EVENTS.c.time >= time).distinct()
        with self._transaction() as connection:
            return [row.session for row in connection.execute(query)]

    def last_events(self) -> dict[str, Event]:
        """The latest event of each session."""
        columns = _EVENTS.c
        ends = sa.select([columns.session, sa.func.max(columns.number).label("number")])
        ends = ends.group_by(columns.session).alias()
        last = (columns.session == ends.c.session) & (columns.number == ends.c.number)
        return {event.session: event for event in self._select(last, columns.time)}

    def ledger_copy(self) -> str | None:
        """The ledger as it last was. A host can lose its disk and keep its database."""
        with self._transaction() as connection:
            kept = connection.dialect.has_table(connection, _LEDGER.name)
            return connection.scalar(_LEDGER.select()) if kept else None

    def lock_ledger(self) -> None:
        """Until this store closes. Several folders can share a PostgreSQL database."""
        if self._engine.name != "sqlite":
            with self._transaction() as connection:
                connection.execute("SET LOCAL lock_timeout = '60s'")
                connection.execute(f"SELECT pg_advisory_lock({_ADVISORY_LOCK + 1})")

    def keep_ledger_copy(self, copy: str) -> None:
        """Any process may call this, also while a server is running."""
        with self._transaction() as connection:
            _LEDGER.create(connection, checkfirst=True)
            connection.execute(_LEDGER.delete())
            connection.execute(_LEDGER.insert().values(copy=copy))

    def close(self) -> None:
        self._engine.dispose()

    def _make_engine(self, url: Any) -> Any:
        if url.get_backend_name() == "sqlite":
            options = {"check_same_thread": False, "timeout": 1 if self._writer else 10}
            # StaticPool would leave its connection open after dispose().
            engine = sa.create_engine(
                url, poolclass=QueuePool, pool_size=1, max_overflow=0, connect_args=options
            )
            sa.event.listen(engine, "connect", _commit_to_the_disk)
            return engine
        # Short limits, because the server waits for each write.
        limits = {"connect_timeout": 3, "tcp_user_timeout": 5000, "options": "-c lock_timeout=3000"}
        engine = sa.create_engine(
            url, pool_size=1, max_overflow=0, connect_args=limits, executemany_mode="values"
        )
        if self._writer:
            sa.event.listen(engine, "connect", _take_advisory_lock)
        return engine

    def _check_format(self) -> None:
        with self._transaction() as connection:
            known = connection.dialect.has_table(connection, _FORMAT.name)
            found = connection.scalar(sa.select([_FORMAT.c.version])) if known else None
        if found is not None and found > current_format():
            raise InputError(
                f"This study's database has format {found}, from a newer jrg; this one reads up to "
                f"format {current_format()}. Upgrade jrg. Nothing was changed."
            )
        if self.study:
            known_sessions.check(self.study, self._known, self.session_codes() if found else ())
        if self._writer:
            self._bring_up_to_date(found)
            self._list_sessions(self.of_kind("created"))
        elif found is None:
            raise InputError("The database holds no study's data.")

    def _list_sessions(self, events: Sequence[Event]) -> None:
        real = [e.session for e in events if e.kind == "created" and not e.data.get("demo")]
        known = list(dict.fromkeys([*(self._known or ()), *real]))
        if self.study and known != self._known:
            self._known = known
            # The events are stored, so a full disk must not fail them. The next start catches up.
            with suppress(OSError):
                known_sessions.write(self.study, known)

    def _bring_up_to_date(self, found: int | None) -> None:
        sqlite = self._engine.name == "sqlite"
        if sqlite:
            with self._transaction() as connection:
                connection.execute("PRAGMA journal_mode=WAL")
        with self._transaction() as connection:
            if sqlite:
                # Python's driver would commit each schema change on its own.
                connection.execute("BEGIN")
            if found is None:
                _METADATA.create_all(connection)
                connection.execute(_FORMAT.insert().values(version=current_format()))
            elif found < current_format():
                _migrate(connection, found)
                connection.execute(_FORMAT.update().values(version=current_format()))

    def _select(self, condition: Any, order: Any) -> list[Event]:
        with self._transaction() as connection:
            return _select(connection, condition, order)

    def _holds(self, connection: Connection, event: Event) -> bool:
        columns = _EVENTS.c
        same = (columns.session == event.session) & (columns.number == event.number)
        return bool(
            connection.scalar(sa.select([columns.data]).where(same)) == json.dumps(event.data)
        )

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        try:
            # engine.begin() would keep the pool's only connection if the commit failed.
            with self._engine.connect() as connection, connection.begin():
                yield connection
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).strip()
            raise StoreError(f"The study's database cannot be used: {cause}") from error


def _select(connection: Connection, condition: Any, order: Any) -> list[Event]:
    rows = connection.execute(_EVENTS.select().where(condition).order_by(order)).fetchall()
    return [Event(row[0], row[1], row[2], row[3], json.loads(row[4])) for row in rows]


def _insert(connection: Connection, events: Sequence[Event]) -> None:
    if events:
        rows = [{**event._asdict(), "data": json.dumps(event.data)} for event in events]
        connection.execute(_INSERT, rows)


def _migrate(connection: Connection, found: int) -> None:
    columns = _EVENTS.c
    for step in MIGRATIONS[found - 1 :]:
        for created in _select(connection, columns.kind == "created", columns.time):
            events = _select(connection, columns.session == created.session, columns.number)
            _insert(connection, step(events))


def _commit_to_the_disk(connection: Any, _record: Any) -> None:
    try:
        connection.execute("PRAGMA synchronous=FULL")
        # Without this, macOS leaves a commit in the drive's cache.
        connection.execute("PRAGMA fullfsync=ON")
    except connection.DatabaseError:
        # While a damaged file is open, Windows does not let a restore move it aside.
        connection.close()
        raise


def _take_advisory_lock(connection: Any, _record: Any) -> None:
    """Held while the connection lives, so two folders cannot serve one database either."""
    try:
        with connection, connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
    except connection.OperationalError:
        connection.close()
        raise StoreError("Another jrg server is using this database.") from None
