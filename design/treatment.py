"""One arm of an experiment: its game, who plays whom, and what winning pays."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from design.fields import Money, Rate, Settings, Whole, validated, word
from design.games import GameSettings
from design.games.missing import MissingGame


class Treatment(Settings):
    """A treatment, or one part of a session. Its fields are the settings of the same names."""

    label: str = Field(min_length=1, max_length=150)
    """The treatment's name in the data. The analysis pools sessions by it."""
    game: GameSettings
    games: Whole = Field(default=10, ge=1, le=200)
    """Games for each person."""
    opponent: Literal["people", "computer"] = "people"
    """Whom a person plays."""
    computer: str
    """The strategy of a computer rival, and of the stand-in for a dropout."""
    matching_group: Whole = Field(default=0, ge=0, le=200)
    """People in a matching group; 0 means those of one game."""
    partners: Literal["random", "fixed"] = "random"
    """Whether they are drawn anew for each game from the matching group."""
    practice_games: Whole = Field(default=1, ge=0, le=10)
    """Unpaid games against a computer."""
    prize: Money = Decimal("1.00")
    """For each game won. A tie splits it."""
    point_value: Rate = Decimal("0.001")
    """What a point pays, in games that pay by the score."""
    paid_games: Whole = Field(default=0, ge=0)
    """How many games are drawn at random for pay; 0 pays them all."""
    turn_seconds: Whole = Field(default=0, ge=0, le=3600)
    """The time for each decision; 0 means no clock."""

    @classmethod
    def from_settings(cls, game: GameSettings, settings: Mapping[str, Any]) -> Self:
        # The analysis pools by label, and play against a computer is another treatment.
        computed = word(settings.get("opponent")) == "computer" and game.seats > 1
        label = settings.get("label") or game.label + (", against a computer" if computed else "")
        computer = settings.get("computer") or game.default_computer
        return validated(cls, {**settings, "game": game, "label": label, "computer": computer})

    def to_config(self) -> dict[str, Any]:
        return self.game.for_config() | self.model_dump(mode="json", exclude={"game"})

    @property
    def people_per_game(self) -> int:
        return 1 if self.opponent == "computer" else self.game.seats

    @property
    def pays_by_score(self) -> bool:
        return self.game.points_paid(self.game.rules.start(), 0) is not None

    @property
    def stake(self) -> Decimal:
        """What a point or a win pays, whichever this game pays for."""
        if isinstance(self.game, MissingGame):
            return max(self.point_value, self.prize)
        return self.point_value if self.pays_by_score else self.prize

    @property
    def group_size(self) -> int:
        """People in a full matching group. One who meets only computers is a group alone."""
        if self.people_per_game == 1:
            return 1
        return self.matching_group or self.people_per_game

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.group_size % self.people_per_game:
            raise ValueError(
                f"Bad setting matching_group = {self.matching_group}: "
                f"it must be a multiple of the {self.people_per_game} players of a game"
            )
        if self.paid_games > self.games:
            raise ValueError(
                f"Bad setting paid_games = {self.paid_games}: there are only {self.games} games"
            )
        return self
