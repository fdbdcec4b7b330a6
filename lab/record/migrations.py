"""Brings an older record up to date. A step only adds events, so older records can be read too."""

from collections.abc import Callable, Sequence

from lab.record.event import Event
from lab.record.session import Session


def _store_earnings(events: Sequence[Event]) -> list[Event]:
    """Format 1 worked out what each game had paid at every replay."""
    session, last = Session.replay(events), events[-1]
    earned = [
        {"game": game.id, "lines": lines}
        for game in session.games.values()
        if (lines := session.earned_in(game))
    ]
    return [
        Event(last.session, number, last.time, "earned", data)
        for number, data in enumerate(earned, last.number + 1)
    ]


def _keep(events: Sequence[Event]) -> list[Event]:
    """Format 3 has more kinds of event, and reads those of format 2 as they are."""
    return []


MIGRATIONS: list[Callable[[Sequence[Event]], list[Event]]] = [_store_earnings, _keep]
"""The step at index i gives the events that take a session from format i + 1 to format i + 2."""
