"""The settings of a race."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, Final, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, field_validator, model_validator

from design.fields import Whole, word
from design.games import GameSettings, Step, Traits
from jrg.games.race.advice import ShownAdvice, advise
from jrg.games.race.facts import die_facts, example_facts
from jrg.games.race.stated_plan import StatedPlanRace, stating, unplanned
from solver.errors import InputError
from solver.race.die import USUAL_DIE, Die, as_die, die_text
from solver.race.rules import DEFAULT_MAX_DICE, HOLD, ROLL, Method, Race, RaceState
from solver.race.strategies import NAMES, check_strategy, computer_player
from solver.rules import FORFEIT, Player

if TYPE_CHECKING:
    from analysis.simulation import Population

# Stored as text, which oTree's form for a new session can edit.
DieSetting = Annotated[
    Die, BeforeValidator(as_die), PlainSerializer(lambda die: die_text(die), when_used="json")
]


MOST_DIAGNOSTIC = 24
DIAGNOSTIC: Final = "diagnostic"


class RaceSettings(GameSettings):
    name = "race"
    apps = ("jrg_free_roll", "jrg_commit")
    computers = NAMES
    default_computer = "equilibrium"

    method: Method = "free-roll"
    """How a turn is played: rolling freely, committing to a number of dice, or by a plan."""
    players: Whole = Field(default=2, ge=2, le=8)
    """Players in one game."""
    goal: Whole = Field(default=100, ge=2, le=1000)
    """The score that wins."""
    max_dice: Whole = Field(default=DEFAULT_MAX_DICE, ge=1, le=100)
    """The most dice that one can commit to."""
    practice_goal: Whole = Field(default=30, ge=2, le=1000)
    """The goal in a practice game."""
    die: DieSetting = USUAL_DIE
    """What each face scores, 0 being a bust: 2 to 20 numbers, separated by commas."""
    stated_plan: bool = False
    """In free roll, whether players name a total before each turn, without being bound."""
    show_next_die: bool = False
    """In free roll, whether a player who holds sees the die that would have come."""
    advice: Literal["none", "best move", "chances"] = "none"
    """What players are told of each choice: the best move, or each move's chance of winning."""
    advice_timing: Literal["before", "after"] = "before"
    """Whether the advice comes before the choice or after it."""

    starts: tuple[tuple[int, ...], ...] | Literal["diagnostic"] = ()
    """The scores, by seat, at which games begin; or diagnostic, for those that tell the most."""
    one_turn: bool = False
    """Whether a person plays only the first turn from each start. Best play finishes the game."""

    @field_validator("starts", mode="before")
    @classmethod
    def _read_starts(cls, starts: Any) -> Any:
        if word(starts) == DIAGNOSTIC:
            return DIAGNOSTIC
        with suppress(ValueError, RecursionError):
            starts = json.loads(starts or "[]") if isinstance(starts, str) else starts
        if not isinstance(starts, list | tuple) or len(starts) > 200:
            raise ValueError(
                'it must be "diagnostic", or up to 200 starts as in [[0, 0], [20, 60]]'
            )
        for start in starts:
            if not isinstance(start, list | tuple) or any(type(n) is not int for n in start):
                raise ValueError(
                    f"the start {start!r} is no list of whole scores, such as [20, 60]"
                )
        return starts

    @model_validator(mode="after")
    def _check_starts(self) -> Self:
        try:
            for start in self.assigned_starts:
                self.race.start(start)
        except InputError as error:
            raise ValueError(f"Bad setting starts: {error}") from None
        return self

    @property
    def assigned_starts(self) -> tuple[tuple[int, ...], ...]:
        return () if self.starts == DIAGNOSTIC else self.starts

    @property
    def assigned(self) -> bool:
        return bool(self.starts) or self.one_turn

    def first_state(self, start: Sequence[int] | None = None) -> RaceState:
        return self.race.start(start)

    def with_chosen_starts(self, games: int, among: Sequence[GameSettings]) -> Self:
        """One for each game, or as many as go evenly into the games."""
        if not self.assigned or self.assigned_starts:
            return self
        from jrg.games.race.diagnostic import diagnostic_starts

        races = [
            other.race for other in among if isinstance(other, RaceSettings) and other.assigned
        ]
        alike = [race for race in races if (race.players, race.goal) == (self.players, self.goal)]
        for count in range(min(games, MOST_DIAGNOSTIC), 0, -1):
            if self.one_turn or games % count == 0:
                starts = diagnostic_starts(alike, count)
                if self.one_turn or games % len(starts) == 0:
                    break
        return type(self)(**{**self.model_dump(), "starts": starts})

    @property
    def finisher(self) -> str:
        return "equilibrium" if self.one_turn else ""

    def opening_is_over(self, state: RaceState) -> bool:
        return self.one_turn and state.turn > 1

    @cached_property
    def race(self) -> Race:
        """The game that the solver and the analysis know. A stated plan changes nothing in it."""
        return Race(self.players, self.goal, self.method, self.max_dice, self.die)

    @cached_property
    def rules(self) -> Race | StatedPlanRace:
        return StatedPlanRace(self.race) if self.states_plans else self.race

    @property
    def states_plans(self) -> bool:
        return self.stated_plan and not self.race.turns.lottery

    @property
    def shows_next_die(self) -> bool:
        return self.show_next_die and not self.race.turns.lottery

    @property
    def label(self) -> str:
        differences = {
            f"die {die_text(self.die, ' ')}": self.die != USUAL_DIE,
            "stated plan": self.states_plans,
            "next die shown": self.shows_next_die,
            f"{self.advice} shown {self.advice_timing}": self.advice != "none",
            "single turns" if self.one_turn else "head starts": self.assigned,
        }
        named = [name for name, applies in differences.items() if applies]
        return ", ".join([self.method, f"{self.players} players to {self.goal}", *named])

    @property
    def app(self) -> str:
        return "jrg_commit" if self.race.turns.lottery else "jrg_free_roll"

    def score_line(self, state: RaceState) -> str:
        at_stake = f" (+{state.turn_total})" if state.turn_total else ""
        return " – ".join(map(str, state.scores)) + at_stake

    def facts(self) -> dict[str, Any]:
        in_effect = {
            "practice_goal": min(self.goal, self.practice_goal),
            "stated_plan": self.states_plans,
            "show_next_die": self.shows_next_die,
            "head_starts": self.assigned and not self.one_turn,
            "practice_race": not self.one_turn,
        }
        return super().facts() | in_effect | die_facts(self.race) | example_facts(self.race)

    def idle_settings(self) -> dict[str, str]:
        idle = {}
        if self.race.turns.lottery:
            idle["stated_plan"] = "only in free roll can a plan be stated and then left"
            idle["show_next_die"] = "only free roll has holds"
        if not self.race.turns.in_dice:
            idle["max_dice"] = "dice are named only when the method is commit"
        if self.one_turn:
            idle["practice_goal"] = "practice is of single turns too"
        if self.advice == "none":
            idle["advice_timing"] = "there is no advice"
        return idle

    @property
    def paces_chance(self) -> bool:
        return True

    def forgone(self, state: RaceState, move: str) -> str | None:
        return ROLL if self.shows_next_die and move == HOLD else None

    def place_of_dice(self, state: RaceState, steps: Sequence[Step]) -> tuple[str, int]:
        this_turn = takewhile(lambda step: step.before.turn == state.turn, reversed(steps))
        return str(state.turn), sum(len(step.faces) for step in this_turn)

    def advice_on(self, state: RaceState) -> ShownAdvice | None:
        """The design's advice on the mover's choice. A turn's first roll is no choice."""
        if self.advice == "none":
            return None
        state = unplanned(state) if self.states_plans else state
        if len(self.race.legal_moves(state, state.mover)) < 2:
            return None
        return advise(self.race, state, self.advice == "chances")

    def advice_given(self, state: RaceState, move: str) -> str:
        unseen = move == FORFEIT and self.advice_timing == "after"
        return "" if unseen else str(self.advice_on(state) or "")

    def follow(self, state: RaceState, view: Mapping[str, Any]) -> RaceState:
        """From the board, since the steps keep a rival's plan secret."""
        board = view["board"]
        plan = board["plan"] if board["mover"] == view["seat"] else 0
        return RaceState(
            tuple(board["scores"]), board["mover"], board["turn_total"], board["turn"], plan
        )

    def prepare(self) -> None:
        if self.advice != "none":
            for race in (self.race, self.for_practice().race):
                first_choice = race.start()._replace(turn_total=int(not race.turns.lottery))
                advise(race, first_choice, self.advice == "chances")

    def check_computer(self, strategy: str) -> None:
        check_strategy(strategy, self.race)

    def computer(self, strategy: str) -> Player[RaceState]:
        return self._player(lambda race: computer_player(strategy, race))

    def simulated_subject(self, traits: Traits, computer: str, chance: Random) -> Player[RaceState]:
        population = self._population(traits)
        # One seed, so that the same person states the plan and then rolls.
        seed = chance.getrandbits(64)
        return self._player(lambda race: population.draw(race, Random(seed)))

    def simulated_loss(self, traits: Traits, chance: Random) -> float:
        return self._population(traits).believed_loss(self.race, chance)

    def planted(self, traits: Traits) -> str:
        bias = self._population(traits).bias
        return f"a bias of {bias:g} by {self.method}" if bias else ""

    def _population(self, traits: Traits) -> "Population":
        """Unless told otherwise, the paper's pattern: too cautious, and less so when committed."""
        from analysis.simulation import Population

        model, bias = traits.model or "threshold", traits.shortfall
        if bias is None:
            bias = 1 if self.race.turns.lottery else 4
        bias = bias if model in ("threshold", "logit") else 0
        return Population(model, bias, traits.noise, lapses=traits.lapses or 0)

    def for_practice(self) -> Self:
        if self.one_turn:
            return self
        shorter: dict[str, Any] = {"goal": min(self.goal, self.practice_goal), "starts": ()}
        return type(self)(**self.model_dump() | shorter)

    def _player(self, player_of: Callable[[Race], Player[RaceState]]) -> Player[RaceState]:
        if isinstance(self.rules, StatedPlanRace):
            return stating(player_of(self.rules.by_plan), player_of(self.race))
        return player_of(self.race)
