"""The settings of the coin game."""

from functools import cached_property
from typing import Any, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from design.fields import Whole
from design.games import GameSettings
from solver.coins.benchmark import Benchmark, Pay, benchmark
from solver.coins.rules import (
    MOST_COINS,
    MOST_ROWS,
    US_COINS,
    CoinGame,
    CoinState,
    dollars,
    joined,
    parse_coins,
)
from solver.coins.stages import check_size
from solver.coins.strategies import STRATEGIES, check_strategy, computer_player
from solver.rules import Player


def treatment_label(game: CoinGame, pay: Pay, teaching: bool) -> str:
    coins = "US coins" if game.coins == US_COINS else f"coins {joined(game.coins)}"
    rows = "1 row" if game.rows == 1 else f"{game.rows} rows"
    terms = "paid for winning" if pay == "win" else "paid by the score"
    return f"{coins}, {rows}, {'alone' if game.players == 1 else terms}" + ", teaching" * teaching


class CoinSettings(GameSettings):
    name = "coins"
    apps = ("coin_game",)
    computers = ("best", *STRATEGIES)
    """The first follows the pay: it plays to win, or maximises its expected score."""
    default_computer = "best"

    coins: tuple[Whole, ...] = Field(default=US_COINS, min_length=2, max_length=MOST_COINS)
    """The coins' values in cents, separated by commas."""
    rows: Whole = Field(default=5, ge=1, le=MOST_ROWS)
    """Rows on each player's sheet."""
    players: Whole = Field(default=2, ge=1, le=2)
    """Two take turns, or one plays alone."""
    pay: Pay = "win"
    """For winning, or by the score, which is the default for one who plays alone."""
    teaching: bool = False
    """Whether a player sees, after each placement, the best one and what theirs cost."""
    practice_rows: Whole = Field(default=1, ge=1, le=MOST_ROWS)
    """Rows in a practice game."""

    @cached_property
    def rules(self) -> CoinGame:
        return CoinGame(self.coins, self.rows, self.players)

    @cached_property
    def benchmark(self) -> Benchmark:
        """The worth of placements under this pay rule. The first use solves the game."""
        return benchmark(self.rules, self.pay)

    @property
    def label(self) -> str:
        return treatment_label(self.rules, self.pay, self.teaching)

    def score_line(self, state: CoinState) -> str:
        totals = (dollars(self.rules.score(state, seat)) for seat in range(self.players))
        return f"row {min(self.rules.row(state), self.rows)}: {' – '.join(totals)}"

    def facts(self) -> dict[str, Any]:
        coins = self.rules.coins
        return super().facts() | {
            "coins": ", ".join(f"{coin}¢" for coin in coins),
            "columns": len(coins),
            "practice_rows": self.for_practice().rows,
            "lowest": coins[0],
            "highest": coins[-1],
            "three_on_lowest": 3 * coins[0],
            "three_on_highest": 3 * coins[-1],
            "four_on_highest": 4 * coins[-1],
        }

    def prepare(self) -> None:
        if self.teaching:
            _ = self.benchmark, self._practice.benchmark

    def strategy(self, computer: str) -> str:
        return self.pay if computer == "best" else computer

    def check_computer(self, strategy: str) -> None:
        super().check_computer(strategy)
        check_strategy(self.strategy(strategy), self.rules)

    def computer(self, strategy: str) -> Player[CoinState]:
        return computer_player(self.strategy(strategy), self.rules)

    def for_practice(self) -> Self:
        return self._practice

    @cached_property
    def _practice(self) -> Self:
        """One instance, so that it keeps its benchmark."""
        return type(self)(**{**self.model_dump(), "rows": min(self.rows, self.practice_rows)})

    def points_paid(self, state: CoinState, seat: int) -> int | None:
        return self.rules.score(state, seat) if self.pay == "score" else None

    @field_validator("coins", mode="before")
    @classmethod
    def _read_coins(cls, coins: Any) -> Any:
        return parse_coins(coins) if isinstance(coins, str) else coins

    @field_validator("coins")
    @classmethod
    def _sort_coins(cls, coins: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(coins))

    @field_serializer("coins", when_used="json")
    def _write_coins(self, coins: tuple[int, ...]) -> str:
        """As text, which oTree's form for a new session can edit."""
        return joined(coins)

    @model_validator(mode="before")
    @classmethod
    def _pay_alone_by_score(cls, settings: Any) -> Any:
        return {"pay": "score", **settings} if settings.get("players") in (1, "1") else settings

    @model_validator(mode="after")
    def _check(self) -> Self:
        rules = self.rules
        if self.pay == "win":
            if self.players == 1:
                raise ValueError("Bad setting pay = 'win': one who plays alone has nobody to beat")
            check_size(rules)
        return self
