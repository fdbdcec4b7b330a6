"""A session's state, as the sum of its events.

Events hold facts, never instructions to recompute: the treatment given, the schedule drawn, the
faces rolled. So a record replays to the same state whatever later releases change.
"""

from collections.abc import Sequence
from typing import Any, Self

from design import Design, pay
from design.games import Step
from design.outcome import Outcome
from lab.record.game import Game
from lab.record.store import Event
from lab.record.subject import MatchingGroup, Stage, Subject


class Session:
    def __init__(self, created: Event) -> None:
        self.code = created.session
        self.created = created.time
        self.config_name: str = created.data["config"]
        self.design = Design.from_record(created.data["design"])
        self.texts: dict[str, dict[str, Any]] = created.data["texts"]
        """For each treatment's label, the words that its subjects saw."""
        self.seed: str = created.data["seed"]
        self.entry: str = created.data["entry"]
        """The secret part of the entry link."""
        self.slots: int = created.data["slots"]
        self.demo: bool = created.data["demo"]
        self.simulated: bool = created.data["simulated"]
        self.subjects: dict[str, Subject] = {}
        self.groups: list[MatchingGroup] = []
        self.games: dict[str, Game] = {}
        self.running: dict[str, Game] = {}
        self.consents = 0
        self.paused = False
        self.closed = False
        self.length = 1
        self._time = created.time

    @classmethod
    def replay(cls, events: Sequence[Event]) -> Self:
        session = cls(events[0])
        for event in events[1:]:
            session.apply(event)
        return session

    def apply(self, event: Event) -> None:
        self._time = event.time
        getattr(self, f"_on_{event.kind}")(**event.data)
        self.length += 1

    def people_in(self, game: Game) -> list[Subject]:
        """Those at the table whom no computer has replaced."""
        seated = (self.subjects[code] for code in game.seats if code)
        return [subject for subject in seated if not subject.replaced]

    def texts_for(self, subject: Subject | None) -> dict[str, Any]:
        treatment = (subject and subject.assigned) or self.design.treatments[0]
        return self.texts[treatment.label]

    def _on_arrived(self, subject: str, label: str, assignment: str, simulated: bool) -> None:
        self.subjects[subject] = Subject(subject, label, assignment, simulated)

    def _on_returned(self, subject: str, assignment: str) -> None:
        self.subjects[subject].assignment = assignment

    def _on_consented(self, subject: str, treatment: str) -> None:
        person = self.subjects[subject]
        person.assigned = self.design.treatment(treatment)
        person.stage = Stage.QUIZ
        self.consents += 1

    def _on_answered(self, subject: str, answers: dict[str, Any]) -> None:
        self.subjects[subject].quiz.append(answers)

    def _on_advanced(self, subject: str, stage: str) -> None:
        person = self.subjects[subject]
        person.stage, person.ready = Stage(stage), False
        if person.stage == Stage.LOBBY:
            person.game = None

    def _on_waited(self, subject: str, seconds: int) -> None:
        self.subjects[subject].seconds_waited = seconds

    def _on_matched(self, paid_games: dict[str, list[int]], rounds: list[Any]) -> None:
        group = MatchingGroup(len(self.groups) + 1, list(paid_games), rounds)
        self.groups.append(group)
        for code, games in paid_games.items():
            person = self.subjects[code]
            person.stage, person.group, person.paid_games = Stage.GAMES, group, frozenset(games)

    def _on_ready(self, subject: str) -> None:
        self.subjects[subject].ready = True

    def _on_started(self, game: str, number: int, practice: bool, seats: list[str | None]) -> None:
        settings = self.subjects[next(filter(None, seats))].treatment.game
        settings = settings.for_practice() if practice else settings
        started = Game(game, number, practice, settings, tuple(seats))
        self.games[game] = self.running[game] = started
        for person in self.people_in(started):
            person.game, person.ready = started, False

    def _on_moved(
        self, game: str, seat: int, move: str, faces: list[int], actor: str, seconds: float | None
    ) -> None:
        played = self.games[game]
        after = played.rules.apply(played.state, seat, move, faces)
        played.add(Step(seat, move, tuple(faces), actor, self._time, seconds, played.state, after))
        if actor == "timeout":
            self.subjects[played.seats[seat] or ""].timeouts += 1
        if played.over:
            del self.running[game]
            if not played.practice:
                self._settle(played)

    def _settle(self, game: Game) -> None:
        for person in self.people_in(game):
            seat = game.seats.index(person.code)
            person.results.append(pay.game_line(person.treatment, game.number, game.state, seat))
            if game.number == person.treatment.games:
                person.outcome = Outcome.COMPLETED

    def _on_left(self, subject: str, outcome: str, cause: str) -> None:
        person = self.subjects[subject]
        if person.game and person.game.practice:
            self.running.pop(person.game.id, None)
        person.stage, person.outcome, person.game = Stage.ENDED, Outcome(outcome), None

    def _on_surveyed(self, subject: str, answers: dict[str, str]) -> None:
        self.subjects[subject].survey = answers

    def _on_paused(self, paused: bool) -> None:
        self.paused = paused

    def _on_closed(self, closed: bool) -> None:
        self.closed = closed
