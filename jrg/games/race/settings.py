"""The settings of a race."""

from functools import cached_property
from random import Random
from typing import Any, Self

from pydantic import Field

from design.fields import Whole
from design.games import GameSettings, Traits
from solver.race.rules import DEFAULT_MAX_DICE, Method, Race, RaceState
from solver.race.strategies import check_strategy, computer_player
from solver.rules import Player


class RaceSettings(GameSettings):
    name = "race"
    apps = ("jrg_free_roll", "jrg_commit")
    default_computer = "equilibrium"

    method: Method = "free-roll"
    players: Whole = Field(default=2, ge=2, le=8)
    goal: Whole = Field(default=100, ge=2, le=1000)
    max_dice: Whole = Field(default=DEFAULT_MAX_DICE, ge=1, le=100)
    practice_goal: Whole = Field(default=30, ge=2, le=1000)

    @cached_property
    def rules(self) -> Race:
        return Race(self.players, self.goal, self.method, self.max_dice)

    @property
    def label(self) -> str:
        return f"{self.method}, {self.players} players to {self.goal}"

    @property
    def app(self) -> str:
        return "jrg_commit" if self.method == "commit" else "jrg_free_roll"

    def score_line(self, state: RaceState) -> str:
        at_stake = f" (+{state.turn_total})" if state.turn_total else ""
        return " – ".join(map(str, state.scores)) + at_stake

    def facts(self) -> dict[str, Any]:
        # The worked examples' score grows with the goal, so that they never cross it.
        start = self.goal // 5
        return super().facts() | {
            "practice_goal": min(self.goal, self.practice_goal),
            "example_start": start,
            "example_banked": start + 9,
            "quiz_banked": start + 7,
        }

    def check_computer(self, strategy: str) -> None:
        check_strategy(strategy, self.rules)

    def computer(self, strategy: str) -> Player[RaceState]:
        return computer_player(strategy, self.rules)

    def simulated_subject(self, traits: Traits, computer: str, chance: Random) -> Player[RaceState]:
        from analysis.simulation import Population

        model = traits.model or "threshold"
        bias = traits.shortfall if model in ("threshold", "logit") else 0
        population = Population(model, bias, traits.noise, lapses=traits.lapses or 0)
        return population.draw(self.rules, chance)

    def for_practice(self) -> Self:
        return type(self)(**{**self.model_dump(), "goal": min(self.goal, self.practice_goal)})
