"""One fact in the record."""

from typing import Any, NamedTuple


class Event(NamedTuple):
    session: str
    number: int
    """Its place in the session, from 0."""
    time: float
    kind: str
    data: dict[str, Any]
