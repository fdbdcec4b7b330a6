"""A session's state, as the sum of its events.

Events hold facts, never instructions to recompute: the treatment given, the schedule drawn, the
faces rolled, the money earned. So a record replays to the same state whatever later
releases change.
"""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from design import Design, Treatment, pay
from design.flags import QUICKEST_MOVE
from design.games import Step
from design.games.missing import MissingGame
from design.outcome import Outcome
from lab.record.event import Event
from lab.record.game import Game
from lab.record.subject import AppResult, MatchingGroup, PriceList, Stage, Subject

StoredLines = dict[str, tuple[pay.Reason, str, int]]
"""For each participant: the reason for a game's pay, its amount, and the points scored."""


class Session:
    def __init__(self, created: Event, study: Path | None = None) -> None:
        """`study` is the folder that holds the code of the study's own games."""
        self.code = created.session
        self.created = created.time
        self.config_name: str = created.data["config"]
        self.design = Design.from_record(created.data["design"], study)
        self.texts: dict[str, dict[str, Any]] = created.data["texts"]
        """For each treatment's label, the words that its subjects saw."""
        self.seed: str = created.data["seed"]
        self.first_seed = self.seed
        self.entry: str = created.data["entry"]
        """The secret part of the entry link."""
        self.slots: int = created.data["slots"]
        self.demo: bool = created.data["demo"]
        self.simulated: bool = created.data["simulated"]
        self.in_points: bool = created.data.get("in_points", False)
        """Whether oTree counted the payoffs of the study's own apps in points."""
        self.closed_fields: dict[str, list[str]] = created.data.get("closed_fields", {})
        """For each own app, the fields that offer a list of choices."""
        self.subjects: dict[str, Subject] = {}
        self.groups: list[MatchingGroup] = []
        self.games: dict[str, Game] = {}
        self.running: dict[str, Game] = {}
        self.arrivals = 0
        self.consents = 0
        self.restores = 0
        self.paused = False
        self.closed = False
        self.rehearsal = self.design.rehearsal
        self.deleted = False
        """Whether oTree's copy has gone, and with it the subjects' pages."""
        self.length = 1
        self.time = created.time
        """Of the latest event."""
        self._shown: dict[str, dict[str, Any]] = self.texts
        self._replaying = False
        self.format: int = created.data.get("format", 1)
        """The record's format when the session was created."""

    @classmethod
    def replay(cls, events: Sequence[Event], study: Path | None = None) -> Self:
        session = cls(events[0], study)
        session._replaying = True
        for event in events[1:]:
            session.apply(event)
        session._replaying = False
        return session

    def apply(self, event: Event) -> None:
        self.time = event.time
        getattr(self, f"_on_{event.kind}")(**event.data)
        self.length += 1

    @property
    def is_trial(self) -> bool:
        return self.demo or self.rehearsal

    @property
    def screens(self) -> bool:
        """The consent of earlier formats did not mention it."""
        return self.design.screens and self.format > 2

    def instructions_for(self, subject: Subject) -> str:
        texts, members = self.texts_for(subject), subject.group.members if subject.group else ()
        if subject.part > 1 and any(self.subjects[code].replaced for code in members):
            return str(texts.get("instructions_with_stand_in", texts["instructions"]))
        return str(texts["instructions"])

    def people_in(self, game: Game) -> list[Subject]:
        """Those at the table whom no computer has replaced."""
        seated = (self.subjects[code] for code in game.seats if code)
        return [subject for subject in seated if not subject.replaced]

    @property
    def missing_code(self) -> list[str]:
        """Why play cannot go on: a game's code has gone, or no longer fits a running game."""
        settings = (treatment.game for treatment in self.design.treatments)
        gone = [game.problem for game in settings if isinstance(game, MissingGame)]
        return list(dict.fromkeys(gone or (g.problem for g in self.running.values() if g.problem)))

    def texts_for(self, subject: Subject | None, part: int = 0) -> dict[str, Any]:
        """Those of this part, or else of the one that they are in."""
        if subject and subject.parts:
            return self._shown[subject.parts[(part or subject.part) - 1].label]
        return self._shown[self.design.treatments[0].label]

    def complete_texts(self, today: Callable[[Treatment], dict[str, Any]]) -> None:
        """Pages gain texts from release to release, and an older session borrows today's."""
        self._shown = {}
        for treatment in self.design.treatments:
            stored = self.texts[treatment.label]
            self._shown[treatment.label] = stored | {
                section: entries | stored.get(section, {})
                for section, entries in today(treatment).items()
                if not section.startswith("instructions") and section != "quiz"
            }

    def worth_of(self, game: Game) -> StoredLines:
        """What a game that has just ended pays, by today's rules."""
        state = game.last_state
        lines = {
            person.code: pay.game_line(game.treatment, 0, state, game.seats.index(person.code))
            for person in self.people_in(game)
        }
        return _stored(lines)

    def earned_in(self, game: Game) -> StoredLines:
        people = [self.subjects[code] for code in game.seats if code and not game.practice]
        lines = {p.code: p.game_lines.get(p.games_before(game.part) + game.number) for p in people}
        return _stored({code: line for code, line in lines.items() if line})

    def _on_arrived(
        self, subject: str, label: str, assignment: str, simulated: bool, study: str = ""
    ) -> None:
        self.arrivals += 1
        person = self.subjects[subject] = Subject(subject, label, assignment, simulated, study)
        person.number, person.arrived = self.arrivals, self.time

    def _on_lapsed(self, subject: str) -> None:
        """They never answered the consent page, and their place has gone to someone else."""
        del self.subjects[subject]

    def _on_returned(self, subject: str, assignment: str, study: str = "") -> None:
        person = self.subjects[subject]
        person.assignment, person.platform_study = assignment, study or person.platform_study

    def _on_renamed(self, subject: str, label: str) -> None:
        self.subjects[subject].label = label

    def _on_consented(self, subject: str, treatment: str) -> None:
        person = self.subjects[subject]
        person.parts = (self.design.treatment(treatment),)
        person.stage, person.began = Stage.QUIZ, self.time
        self.consents += 1

    def _on_instructed(self, subject: str) -> None:
        self.subjects[subject].instructed = True

    def _on_answered(self, subject: str, answers: dict[str, Any]) -> None:
        person = self.subjects[subject]
        person.quizzes.setdefault(person.part, []).append(answers)

    def _on_began_part(self, subject: str, part: int) -> None:
        person = self.subjects[subject]
        person.part, person.instructed = part, False

    def _on_advanced(self, subject: str, stage: str) -> None:
        person = self.subjects[subject]
        person.stage, person.ready = Stage(stage), False
        if person.stage == Stage.LOBBY:
            person.waited_elsewhere = person.seconds_waited
        if person.stage != Stage.ENDED:
            person.game = None

    def _on_waited(self, subject: str, seconds: int) -> None:
        self.subjects[subject].seconds_waited = seconds

    def _on_matched(
        self,
        paid_games: dict[str, list[int]],
        rounds: list[Any],
        parts: Sequence[str] = (),
        starts: Sequence[Any] = (),
    ) -> None:
        members = [self.subjects[code] for code in paid_games]
        order = tuple(map(self.design.treatment, parts)) or members[0].parts
        self.groups.append(
            MatchingGroup(len(self.groups) + 1, list(paid_games), rounds, order, starts)
        )
        for person in members:
            person.stage, person.group, person.parts = Stage.GAMES, self.groups[-1], order
            person.paid_games = frozenset(paid_games[person.code])

    def _on_ready(self, subject: str) -> None:
        self.subjects[subject].ready = True

    def _on_started(
        self,
        game: str,
        number: int,
        practice: bool,
        seats: list[str | None],
        part: int = 1,
        start: Any = None,
    ) -> None:
        treatment = self.subjects[next(filter(None, seats))].parts[part - 1]
        started = Game(game, number, practice, treatment, tuple(seats), part, start)
        self.games[game] = self.running[game] = started
        started.stand_ins = {
            seat for seat, code in enumerate(seats) if code and self.subjects[code].replaced
        }
        for person in self.people_in(started):
            person.game, person.ready = started, False

    def _on_moved(
        self,
        game: str,
        seat: int,
        move: str,
        faces: list[int],
        actor: str,
        seconds: float | None,
        forgone: Sequence[int] = (),
        advice: str = "",
        signs: Mapping[str, int] | None = None,
    ) -> None:
        played = self.games[game]
        try:
            after = None if played.problem else played.rules.apply(played.state, seat, move, faces)
        except Exception as error:
            if not self._replaying:
                raise
            # A study's own rules can be edited after its games were played.
            after, name = None, played.settings.name
            played.problem = f"The rules of the game {name!r} no longer allow {game}: {error}"
        made = (seat, move, tuple(faces), actor, self.time, seconds)
        shown = advice if advice or self.format > 2 else None
        played.add(Step(*made, played.state, after, tuple(forgone), shown))
        if actor == "timeout":
            self.subjects[played.seats[seat] or ""].timeouts += 1
        elif actor == "human" and self.screens:
            fast = seconds is not None and seconds < QUICKEST_MOVE
            self.subjects[played.seats[seat] or ""].signs.update(signs, moves=1, fast_moves=fast)
        if played.over and not played.problem:
            self.running.pop(game, None)
            if self.format == 1 and not played.practice:
                self._on_earned(game, self.worth_of(played))

    def _on_played_out(self, game: str, moves: list[Any]) -> None:
        played = self.running.pop(game)
        played.played_out, played.awaited = moves, ()

    def _on_noticed(self, subject: str, signs: Mapping[str, int]) -> None:
        self.subjects[subject].signs.update(signs)

    def _on_chose(self, subject: str, answers: list[int], drawn: int, paid: str) -> None:
        person = self.subjects[subject]
        person.price_list = PriceList(person.part, person.treatment, answers, drawn, Decimal(paid))
        chosen = self.design.treatment(person.treatment.choose_between[answers[drawn]])
        person.parts = (*person.parts[:-1], chosen)

    def _on_earned(self, game: str, lines: StoredLines) -> None:
        played = self.games[game]
        self.running.pop(game, None)
        for code, (reason, amount, points) in lines.items():
            person = self.subjects[code]
            number = person.games_before(played.part) + played.number
            person.game_lines[number] = pay.Line(reason, Decimal(amount), number, points)
            if number == person.all_games:
                person.outcome = Outcome.COMPLETED

    def _on_used_app(
        self, subject: str, app: str, amount: str, rounds: dict[str, dict[str, Any]]
    ) -> None:
        """`amount` is all that the app has paid so far; `rounds` are those that have changed."""
        line = pay.Line("app", Decimal(amount), name=app)
        result = self.subjects[subject].apps.setdefault(app, AppResult(line))
        result.line = line
        result.rounds |= {int(number): fields for number, fields in rounds.items()}

    def _on_timed_out(self, subject: str, app: str, round: int, page: str) -> None:
        pages = self.subjects[subject].timed_out.setdefault((app, round), [])
        pages += [page] if page not in pages else []

    def _on_described(self, subject: str, fields: dict[str, Any]) -> None:
        self.subjects[subject].participant_fields = fields

    def _on_excused(self, subject: str) -> None:
        self.subjects[subject].excused = True

    def _on_saw_earnings(self, subject: str) -> None:
        self.subjects[subject].saw_earnings = True

    def _on_left(self, subject: str, outcome: str, cause: str) -> None:
        person = self.subjects[subject]
        if person.game and person.game.practice:
            self.running.pop(person.game.id, None)
        if person.game and not person.game.over:
            person.game.stand_ins.add(person.game.seats.index(subject))
        if outcome == Outcome.NO_PARTNER and person.stage != Stage.LOBBY and self.format == 1:
            # Format 1 had no other word for it.
            outcome = Outcome.SENT_AWAY
        person.stage, person.outcome, person.game = Stage.ENDED, Outcome(outcome), None
        person.cause, person.began = cause, person.began or self.time

    def _on_resigned(self, game: str, seat: int) -> None:
        played = self.running.pop(game)
        played.resigned, played.awaited = seat, ()

    def _on_abandoned(self, game: str) -> None:
        del self.running[game]

    def _on_surveyed(
        self, subject: str, answers: dict[str, str], rewards: dict[str, str] | None = None
    ) -> None:
        person = self.subjects[subject]
        person.survey |= answers
        for name, amount in (rewards or {}).items():
            person.rewards.append(pay.Line("answer", Decimal(amount), name=name))

    def _on_marked(self, rehearsal: bool) -> None:
        self.rehearsal = rehearsal

    def _on_deleted(self) -> None:
        self.deleted = True

    def _on_restored(self, seed: str) -> None:
        """Somebody may have seen the dice that came after the backup."""
        self.seed = seed
        self.restores += 1

    def _on_paused(self, paused: bool) -> None:
        self.paused = paused

    def _on_closed(self, closed: bool) -> None:
        self.closed = closed


def _stored(lines: dict[str, pay.Line]) -> StoredLines:
    return {code: (line.reason, str(line.amount), line.quantity) for code, line in lines.items()}
