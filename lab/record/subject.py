"""One person in a session, as the record holds them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any, NamedTuple

from design import Design, Treatment, pay
from design.outcome import Outcome
from lab.record.game import Game


class Stage(StrEnum):
    CONSENT = "consent"
    QUIZ = "quiz"
    PRACTICE = "practice"
    APPS = "apps"
    """The study's own apps that come before the games."""
    QUESTIONS = "questions"
    """The survey's questions that come before a part's games."""
    CHOICE = "choice"
    """The list of prices, in a part whose method is the person's own choice."""
    LOBBY = "lobby"
    GAMES = "games"
    ENDED = "ended"


@dataclass(eq=False)
class MatchingGroup:
    number: int
    members: list[str]
    rounds: list[list[list[str | None]]]
    """For each game of all parts, its tables; for each table, the participant in each seat."""
    parts: tuple[Treatment, ...]
    starts: Sequence[Any] = ()
    """For each game of all parts, its assigned position. Empty if none has one."""

    def start_of(self, game: int) -> Any:
        return self.starts[game] if self.starts else None


class PriceList(NamedTuple):
    """What a person said at each price, and what came of it."""

    part: int
    offer: Treatment
    """The part as the design lists it, with its prices and the two parts on offer."""
    answers: Sequence[int]
    """For each row, 0 for the first on offer and 1 for the second."""
    drawn: int
    """The row that counts, from 0."""
    paid: Decimal


@dataclass(eq=False)
class AppResult:
    """What a person did in one of the study's own oTree apps."""

    line: pay.Line
    rounds: dict[int, dict[str, Any]] = field(default_factory=dict)


@dataclass(eq=False)
class Subject:
    code: str
    label: str
    """A seat in the lab, or a platform's id. It never reaches the research export."""
    assignment: str
    """The platform's id of this submission."""
    simulated: bool
    platform_study: str = ""
    """The platform's id of the study that sent them."""
    number: int = 0
    """Their place in the order of arrival, from 1."""
    arrived: float = 0.0
    stage: Stage = Stage.CONSENT
    outcome: Outcome = Outcome.UNFINISHED
    began: float = 0.0
    """When they answered the consent page."""
    cause: str = ""
    """Why they left early."""
    parts: tuple[Treatment, ...] = ()
    """Their treatments in the order of play. Until they are matched, only the first is known."""
    part: int = 1
    instructed: bool = False
    """Whether they have gone past this part's instructions."""
    quizzes: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    """For each part and try: each question's answer, and whether it was right."""
    seconds_waited: int = 0
    waited_elsewhere: int = 0
    """Those of the seconds that came before this visit to the lobby."""
    group: MatchingGroup | None = None
    paid_games: frozenset[int] = frozenset()
    game: Game | None = None
    """The game being played, or the last one of this stage."""
    ready: bool = False
    """Whether they have asked for the next game."""
    timeouts: int = 0
    game_lines: dict[int, pay.Line] = field(default_factory=dict)
    apps: dict[str, AppResult] = field(default_factory=dict)
    timed_out: dict[tuple[str, int], list[str]] = field(default_factory=dict)
    """For an own app and a round, the pages on which their time ran out."""
    participant_fields: dict[str, Any] = field(default_factory=dict)
    """What the study's own apps have stored on oTree's participant."""
    excused: bool = False
    """Whether the experimenter has sent them past the apps that follow the games."""
    survey: dict[str, str] = field(default_factory=dict)
    rewards: list[pay.Line] = field(default_factory=list)
    """For right answers in the survey."""
    price_list: PriceList | None = None
    signs: Counter[str] = field(default_factory=Counter)
    """What screening has counted."""
    saw_earnings: bool = False

    @property
    def assigned(self) -> Treatment | None:
        """The first treatment, which is assigned at consent."""
        return self.parts[0] if self.parts else None

    @property
    def treatment(self) -> Treatment:
        """That of the part which they are in."""
        return self.parts[self.part - 1]

    @property
    def quiz(self) -> list[dict[str, Any]]:
        return self.quizzes.get(self.part, [])

    @property
    def results(self) -> list[pay.Line]:
        return [self.game_lines[number] for number in sorted(self.game_lines)]

    def games_before(self, part: int) -> int:
        return sum(treatment.games for treatment in self.parts[: part - 1])

    def place_of(self, game: int) -> tuple[int, int]:
        """The part of their `game`-th game, and its number in that part."""
        part = max(p for p in range(1, len(self.parts) + 1) if self.games_before(p) < game)
        return part, game - self.games_before(part)

    @property
    def all_games(self) -> int:
        return sum(treatment.games for treatment in self.parts)

    @property
    def games_begun(self) -> int:
        return self.game.number if self.game else 0

    @property
    def between_games(self) -> bool:
        playing = self.game is not None and not self.game.over
        return self.stage in (Stage.PRACTICE, Stage.GAMES) and not playing

    @property
    def replaced(self) -> bool:
        return self.outcome == Outcome.REPLACED

    def earnings(self, design: Design) -> tuple[pay.Line, ...]:
        if self.stage == Stage.CONSENT:
            # Labs open browsers at seats where nobody comes to sit.
            return ()
        lines = self.results
        if self.replaced:
            missed = range(len(lines) + 1, self.all_games + 1)
            lines += [pay.Line("replaced", pay.ZERO, game) for game in missed]
        tasks = [*(result.line for result in self.apps.values()), *self.rewards]
        if self.price_list:
            tasks += [pay.Line("budget", self.price_list.offer.budget)]
            tasks += [pay.Line("price", -self.price_list.paid)] if self.price_list.paid else []
        return pay.earnings(
            design, self.outcome, lines, self.paid_games, self.seconds_waited, tasks
        )
