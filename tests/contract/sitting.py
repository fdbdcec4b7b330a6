"""One session of the live match, with no server, an in-memory record and time that we move."""

import json
from random import Random

from design import Design
from lab.live import admission, match
from lab.live.hall import Hall
from lab.live.views import subject_view
from lab.record.store import Store
from lab.record.subject import Stage
from lab.texts import resolve

LONGEST_SESSION = 20_000


class Sitting:
    """Just enough people for one table. The same settings always give the same dice and seats."""

    def __init__(self, game, **settings):
        plain = {"games": 1, "onboarding": False, "computer": "random", "computer_seconds": 0}
        config = {"game": game.name, **game.model_dump(mode="json"), **plain, **settings}
        design = Design.from_config(config)
        (self.treatment,) = design.treatments
        self.seconds = 0
        self.store = Store("sqlite://", writer=True)
        self.hall = Hall(self.store, lambda: self.seconds)
        size = self.treatment.group_size
        texts = {self.treatment.label: resolve(design, self.treatment, None)}
        about = {"config": "test", "texts": texts, "slots": size, "demo": False, "simulated": True}
        self.live = self.hall.create("session", design, about, seed="the secret seed")
        for number in range(size):
            admission.arrive(self.live, f"person{number}", "", "", simulated=True)

    @property
    def people(self):
        return list(self.live.state.subjects.values())

    @property
    def game(self):
        return list(self.live.state.games.values())[-1]

    @property
    def awaited(self):
        """The people who have a move to make."""
        return [
            person
            for person in self.people
            if person.game and person.game.seats.index(person.code) in person.game.awaited
        ]

    def view(self, person):
        """As it arrives in the browser."""
        return json.loads(json.dumps(subject_view(self.live, person), allow_nan=False))

    def views(self):
        return [self.view(person) for person in self.people]

    def message(self, person):
        """A random legal move, as the arguments that the person's page would send."""
        game = person.game
        seat = game.seats.index(person.code)
        count = game.moves_by_seat[seat]
        player = game.settings.computer("random")
        seen = game.rules.seen_by(game.state, seat)
        return game.id, count, player(seen, seat, Random(f"{game.id}/{seat}/{count}"))

    def send(self, person, *message):
        """Returns whether it changed the record."""
        length = self.live.state.length
        match.move(self.live, person, *message)
        return self.live.state.length > length

    def wait(self, seconds=1):
        for _ in range(seconds):
            self.seconds += 1
            for person in self.people:
                self.live.hear(person)
            self.hall.tick()
            self.hall.computers.wait()

    def play(self, until=lambda: False, absent=()):
        """Everyone else plays on, until `until()` holds or all have ended."""
        for _ in range(LONGEST_SESSION):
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

    def play_moves(self, moves):
        """Until people have made this many, and one of them is awaited."""

        def made():
            return sum(sum(game.moves_by_seat) for game in self.live.state.games.values())

        self.play(until=lambda: made() >= moves and self.awaited)

    def restart(self):
        """Nothing survives but the stored record."""
        self.hall.save()
        self.hall.computers.close()
        self.hall = Hall(self.store, lambda: self.seconds)
        self.live = self.hall.session("session")
