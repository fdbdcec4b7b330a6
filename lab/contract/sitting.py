"""One session of the live match, with no server, an in-memory record and time that we move."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from random import Random
from typing import Any

from design import Design
from lab.live import admission, match
from lab.live.hall import Hall
from lab.live.views import subject_view
from lab.record.game import Game
from lab.record.store import Store
from lab.record.subject import Stage, Subject
from lab.texts import resolve

_LONGEST_SESSION = 20_000


class Sitting:
    """The same settings always give the same dice and seats."""

    def __init__(
        self,
        design: Design,
        slots: int,
        study: Path | None = None,
        store: Store | None = None,
        code: str = "session",
        seed: str = "the secret seed",
    ) -> None:
        design = design.with_chosen_starts()
        self.treatment = design.treatments[0]
        self.seconds = 0
        self.away: set[Subject] = set()
        """People whose pages are closed."""
        self.store = store or Store("sqlite://", writer=True)
        self.hall = Hall(self.store, lambda: self.seconds, study)
        texts = {arm.label: resolve(design, arm, study) for arm in design.treatments}
        about = {"config": "test", "texts": texts, "slots": slots, "demo": False, "simulated": True}
        self.live = self.hall.create(code, design, about, seed)

    @property
    def people(self) -> list[Subject]:
        return list(self.live.state.subjects.values())

    @property
    def game(self) -> Game:
        return list(self.live.state.games.values())[-1]

    @property
    def awaited(self) -> list[Subject]:
        """The people who have a move to make."""
        return [
            person
            for person in self.people
            if person.game and person.game.seats.index(person.code) in person.game.awaited
        ]

    def arrive(self, label: str = "", assignment: str = "") -> Subject:
        return admission.arrive(self.live, f"person{len(self.people)}", label, assignment, True)

    def view(self, person: Subject) -> Any:
        """As it arrives in the browser."""
        return json.loads(json.dumps(subject_view(self.live, person), allow_nan=False))

    def views(self) -> list[Any]:
        return [self.view(person) for person in self.people]

    def message(self, person: Subject) -> tuple[str, int, str]:
        """A random legal move, as the arguments that the person's page would send."""
        game = person.game
        assert game is not None
        seat = game.seats.index(person.code)
        count = game.moves_by_seat[seat]
        player = game.settings.computer("random")
        seen = game.rules.seen_by(game.state, seat)
        return game.id, count, player(seen, seat, Random(f"{game.id}/{seat}/{count}"))

    def send(self, person: Subject, *message: Any) -> bool:
        """Returns whether it changed the record."""
        length = self.live.state.length
        match.move(self.live, person, *message)
        return self.live.state.length > length

    def wait(self, seconds: int = 1) -> None:
        for _ in range(seconds):
            self.seconds += 1
            for person in set(self.people) - self.away:
                self.live.hear(person)
            self.hall.tick()
            self.hall.computers.wait()

    def play(
        self, until: Callable[[], object] = lambda: False, absent: Collection[Subject] = ()
    ) -> None:
        """Everyone else plays on, until `until()` holds or all have ended."""
        for _ in range(_LONGEST_SESSION):
            if until() or all(person.stage == Stage.ENDED for person in self.people):
                return
            for person in self.people:
                if person not in absent:
                    match.ready(self.live, person, person.games_begun)
            movers = [person for person in self.awaited if person not in absent]
            if not movers:
                self.wait()
            elif not until():
                assert self.send(movers[0], *self.message(movers[0]))
        raise AssertionError("The session did not end.")

    @property
    def moves_made(self) -> int:
        return sum(sum(game.moves_by_seat) for game in self.live.state.games.values())

    def play_moves(self, moves: int) -> None:
        """Until people have made this many, and one of them is awaited."""
        self.play(until=lambda: self.moves_made >= moves and self.awaited)

    def restart(self) -> None:
        """Nothing survives but the stored record."""
        self.hall.save()
        self.hall.computers.close()
        self.hall = Hall(self.store, lambda: self.seconds, self.hall.study)
        self.live = self.hall.session(self.live.state.code)
