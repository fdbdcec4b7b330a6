"""One person in a session, as the record holds them."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from design import Design, Treatment, pay
from design.outcome import Outcome
from lab.record.game import Game


class Stage(StrEnum):
    CONSENT = "consent"
    QUIZ = "quiz"
    PRACTICE = "practice"
    LOBBY = "lobby"
    GAMES = "games"
    ENDED = "ended"


@dataclass(eq=False)
class MatchingGroup:
    number: int
    members: list[str]
    rounds: list[list[list[str | None]]]
    """For each game, its tables; for each table, the participant in each seat."""


@dataclass(eq=False)
class Subject:
    code: str
    label: str
    """A seat in the lab, or a platform's id. It never reaches the research export."""
    assignment: str
    """The platform's id of this submission."""
    simulated: bool
    stage: Stage = Stage.CONSENT
    outcome: Outcome = Outcome.UNFINISHED
    assigned: Treatment | None = None
    quiz: list[dict[str, Any]] = field(default_factory=list)
    """For each try: each question's answer, and whether it was right."""
    seconds_waited: int = 0
    group: MatchingGroup | None = None
    paid_games: frozenset[int] = frozenset()
    game: Game | None = None
    """The game being played, or the last one of this stage."""
    ready: bool = False
    """Whether they have asked for the next game."""
    timeouts: int = 0
    results: list[pay.Line] = field(default_factory=list)
    survey: dict[str, str] | None = None

    @property
    def treatment(self) -> Treatment:
        assert self.assigned is not None, "a treatment is assigned at consent"
        return self.assigned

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
        lines = list(self.results)
        if self.replaced:
            missed = range(len(lines) + 1, self.treatment.games + 1)
            lines += [pay.Line("replaced", pay.ZERO, game) for game in missed]
        return pay.earnings(design, self.outcome, lines, self.paid_games, self.seconds_waited)
