"""The study's tables, for oTree's own Data page."""

from collections.abc import Iterator, Sequence
from typing import Any

from lab.logs import Table, decisions, participants
from lab.record.session import Session
from lab.web.runtime import hall


def decision_log(players: Sequence[Any], app: str) -> Iterator[Sequence[Any]]:
    """The moves made in one app, in the sessions of these players."""
    return _rows(decisions(_sessions(players), app))


def participant_table(players: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return _rows(participants(_sessions(players)))


def _sessions(players: Sequence[Any]) -> list[Session]:
    """Replayed from the store, so that an export holds nothing that is not stored."""
    sessions = []
    for code in dict.fromkeys(player.session.code for player in players):
        with hall().lock:
            events = hall().store.events(code)
        sessions.append(Session.replay(events))
    return sessions


def _rows(table: Table) -> Iterator[Sequence[Any]]:
    yield table.columns
    yield from table.rows
