"""The study's tables, for oTree's own Data page."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from design.games import games
from lab.logs import ExportTable, decisions, participants
from lab.record.session import Session
from lab.study.sessions import read_sessions
from lab.web.otree_internals import running_bots
from lab.web.runtime import hall


def decision_log(players: Sequence[Any], app: str) -> Iterator[Sequence[Any]]:
    """The moves made in one app, in the sessions of these players."""
    game = next(name for name, game in games().items() if app in game.settings.apps)
    return _rows(decisions(_sessions(players), game, app))


def participant_table(players: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return _rows(participants(_sessions(players)))


def _sessions(players: Sequence[Any]) -> list[Session]:
    """Replayed from the store, so that an export holds nothing that is not stored."""
    codes = list(dict.fromkeys(player.session.code for player in players))
    if running_bots():
        return [Session.replay(hall().store.events(code), Path.cwd()) for code in codes]
    # On a connection of its own, so that no move waits for it.
    return read_sessions(Path.cwd(), codes) if codes else []


def _rows(table: ExportTable) -> Iterator[Sequence[Any]]:
    yield table.columns
    yield from table.rows
