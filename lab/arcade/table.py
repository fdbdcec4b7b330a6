"""One table: a live session of one visitor or two friends, and who is at it."""

import secrets
from typing import Any

from lab.arcade import limits
from lab.arcade.menu import FRIEND, Pastime
from lab.live import admission, match
from lab.live.session import LiveSession
from lab.record.game import Game
from lab.record.subject import Stage, Subject
from solver.rules import CHANCE

_RELOAD_SECONDS = 4.0
"""A page may be away this long, as it is in a reload, before the friend is told."""
_SLOW_SECONDS = 5.0


def new_secret() -> str:
    return secrets.token_hex(12)


class Table:
    """A seat's code is the secret part of its address. Times are by the session's clock."""

    def __init__(
        self, live: LiveSession, pastime: Pastime, opponent: str, address: str, browser: str
    ) -> None:
        self.browser = browser
        self.live, self.pastime, self.opponent, self.address = live, pastime, opponent, address
        self.host = self._seat()
        self.guest: Subject | None = None
        self.invitation = live.state.entry if opponent == FRIEND else None
        self._last_present: dict[Subject, float] = {}
        self._away: set[Subject] = set()
        self._last_move = 0.0
        self._moves = 0
        self._slow = False

    @property
    def thinks(self) -> bool:
        treatment = self.live.design.treatments[0]
        return treatment.game.thinks(treatment.computer)

    @property
    def expired(self) -> bool:
        kept = limits.KEPT_FOR_FRIENDS if self.invitation else limits.KEPT_FOR_ONE
        return self.idle > kept or self._moves > limits.MOVES_AT_A_TABLE

    @property
    def idle(self) -> float:
        return self.live.clock.now - self._last_move

    @property
    def can_give_way(self) -> bool:
        empty = self.live.clock.now - max(self._last_present.values(), default=0.0)
        patience = limits.EMPTY_FOR_FRIENDS if self.invitation else limits.EMPTY_FOR_ONE
        return empty > patience or self.idle > limits.IDLE

    def is_left_by(self, browser: str) -> bool:
        """Whether this browser began it and has gone on to another, with no friend at it."""
        return bool(browser) and browser == self.browser and not (self.guest or self.live.heard)

    def join(self) -> Subject | None:
        """An invitation is used once. Otherwise its sender could open their friend's seat."""
        if self.guest:
            return None
        self.guest = self._seat()
        return self.guest

    def tick(self) -> None:
        live, now = self.live, self.live.clock.now
        moves = sum(len(game.steps) for game in live.state.games.values())
        if moves != self._moves:
            self._moves, self._last_move = moves, now
        people = live.state.subjects.values()
        for person in people:
            if live.present(person):
                self._last_present[person] = now
            if person.stage == Stage.GAMES and person.game is None:
                match.ready(live, person, 0)
        away = {p for p, then in self._last_present.items() if now - then > _RELOAD_SECONDS}
        slow = any(map(self._awaits_slow_computer, live.state.running.values()))
        if (away, slow) != (self._away, self._slow):
            self._away, self._slow = away, slow
            self.refresh()

    def refresh(self) -> None:
        """Each page shows whether the other is there, and whether it asks for a rematch."""
        self.live.changed.update(self.live.state.subjects)

    def view(self, person: Subject) -> dict[str, Any]:
        """What the page shows around the match."""
        friend = self.guest if person is self.host else self.host
        game = person.game
        return {
            "friend": self._whereabouts(friend) if self.invitation else None,
            "wants_rematch": bool(game and friend and friend.ready),
            "slow": self._slow,
            "resigned": game and game.resigned,
            "tally": self._tally(person),
        }

    def _awaits_slow_computer(self, game: Game) -> bool:
        computing = any(seat != CHANCE and game.seats[seat] is None for seat in game.awaited)
        return computing and self.live.awaited_for(game) > _SLOW_SECONDS

    def _whereabouts(self, friend: Subject | None) -> str:
        if friend is None or (friend is self.guest and friend not in self._last_present):
            return "invited"
        here = friend in self._last_present and friend not in self._away
        return "here" if here and friend.stage != Stage.ENDED else "away"

    def _tally(self, person: Subject) -> dict[str, int]:
        tally = {"won": 0, "lost": 0, "tied": 0}
        for game in self.live.state.games.values():
            if game.over and len(game.seats) > 1:
                won = game.seats.index(person.code) in game.winners
                tally["lost" if not won else "tied" if game.winners[1:] else "won"] += 1
        return tally

    def _seat(self) -> Subject:
        return admission.arrive(self.live, new_secret(), "", "", simulated=False)
