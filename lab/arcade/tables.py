"""All the tables of one server: opening them within the limits, and clearing old ones away."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

from lab.arcade import limits
from lab.arcade.menu import Pastime
from lab.arcade.table import Table, new_secret
from lab.live import match
from lab.live.hall import Hall
from lab.live.session import LiveSession
from lab.record.store import Event, Store
from lab.record.subject import Subject
from lab.web.switchboard import Switchboard
from solver.errors import JrgError

logger = logging.getLogger("jrg")


class NoRoom(JrgError):
    """Its argument names the notice that says why."""


class _NoRecord(Store):
    """Nothing that a visitor does is written down."""

    def __init__(self) -> None:
        super().__init__("sqlite://", writer=True)

    def append(self, events: Sequence[Event]) -> None:
        pass


class Tables(Switchboard):
    def __init__(self, source: Callable[[], float] = time.monotonic) -> None:
        super().__init__(Hall(_NoRecord(), source))
        self.open_tables: dict[str, Table] = {}
        """By their sessions' codes."""

    def open(self, pastime: Pastime, opponent: str, address: str, browser: str = "") -> Table:
        """Raises NoRoom where a quota is used up by tables that are still in use."""
        design = pastime.designs[opponent]
        treatment = design.treatments[0]
        if treatment.game.thinks(treatment.computer):
            self._make_room(
                limits.THINKING_TABLES, address, browser, "thinkers", lambda t: t.thinks
            )
        self._make_room(limits.TABLES, address, browser, "tables", lambda _: True)
        about = {
            "config": pastime.name,
            "texts": {treatment.label: {}},
            "slots": treatment.people_per_game,
            "demo": False,
            "simulated": False,
        }
        live = self.hall.create(new_secret(), design, about)
        table = self.open_tables[live.state.code] = Table(live, pastime, opponent, address, browser)
        return table

    def seat(self, code: str) -> tuple[Table, Subject] | None:
        for table in self.open_tables.values():
            if person := table.live.state.subjects.get(code):
                return table, person
        return None

    def invited_to(self, invitation: str) -> Table | None:
        return next((t for t in self.open_tables.values() if t.invitation == invitation), None)

    def tick(self) -> None:
        super().tick()
        for table in list(self.open_tables.values()):
            try:
                table.tick()
            except Exception:
                # A fault in one game's code must not stop the clock of all tables.
                logger.exception("A table of %s cannot go on.", table.pastime.name)
                self._clear(table)
            else:
                if table.expired:
                    self._clear(table)

    def _make_room(
        self,
        quota: limits.Quota,
        address: str,
        browser: str,
        kind: str,
        counts: Callable[[Table], bool],
    ) -> None:
        for most, own in ((quota.for_one_address, True), (quota.in_all, False)):
            counted = filter(counts, self.open_tables.values())
            rivals = [table for table in counted if not own or table.address == address]
            if len(rivals) >= most:
                spare = [
                    table for table in rivals if table.can_give_way or table.is_left_by(browser)
                ]
                if not spare:
                    raise NoRoom(f"own_{kind}" if own else kind)
                # An invitation may be waiting for its friend, so those go last.
                self._clear(max(spare, key=lambda table: (not table.invitation, table.idle)))

    def _clear(self, table: Table) -> None:
        del self.open_tables[table.live.state.code]
        self.hall.forget(table.live.state.code)
        self.forget(table.live)

    def _carry_out(self, live: LiveSession, subject: Subject, message: dict[str, Any]) -> None:
        if message.get("type") == "resign":
            match.resign(live, subject, message.get("game"))
        super()._carry_out(live, subject, message)
        if message.get("type") == "ready":
            self.open_tables[live.state.code].refresh()

    def _view(self, live: LiveSession, subject: Subject, steps_known: int) -> dict[str, Any]:
        around = self.open_tables[live.state.code].view(subject)
        return super()._view(live, subject, steps_known) | {"table": around}
