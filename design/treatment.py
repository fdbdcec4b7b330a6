"""One arm of an experiment: its game, who plays whom, and what winning pays."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from design.fields import Money, Rate, Settings, Whole, validated, word
from design.games import GameSettings
from design.games.missing import MissingGame

Price = Annotated[Decimal, Field(ge=-1_000_000, le=1_000_000, decimal_places=2)]
_PRICES = tuple(map(Decimal, ("-0.40", "-0.20", "-0.05", "0.00", "0.05", "0.10", "0.20", "0.40")))
_USUAL_GAMES, _USUAL_TURNS = 10, 24


class Treatment(Settings):
    """A treatment, or one part of a session. Its fields are the settings of the same names."""

    label: str = Field(min_length=1, max_length=150)
    """The treatment's name in the data. The analysis pools sessions by it."""
    game: GameSettings
    games: Whole = Field(default=_USUAL_GAMES, ge=1, le=200)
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
    show_winner: Literal["at the end", "at once"] = "at the end"
    """With single turns, when a person learns who won each game."""
    choose_between: tuple[str, ...] = ()
    """The labels of two earlier parts. The person says which to play again, at each price."""
    prices: tuple[Price, ...] = Field(default=_PRICES, min_length=1, max_length=15)
    """The rows of that list: what the second costs or, if negative, what the first costs."""
    between: str = ""
    """In a design with both treatments and parts, the treatment that this part belongs to."""

    @classmethod
    def from_settings(cls, game: GameSettings, settings: Mapping[str, Any]) -> Self:
        # The analysis pools by label, and play against a computer is another treatment.
        fitted = _fitted(game, settings)
        computed = (
            not game.finisher and word(settings.get("opponent")) == "computer" and game.seats > 1
        )
        label = settings.get("label") or game.label + (", against a computer" if computed else "")
        computer = settings.get("computer") or game.default_computer
        made = {**settings, "game": game, "label": label, "computer": computer, **fitted}
        return validated(cls, made)

    def to_config(self) -> dict[str, Any]:
        return self.game.for_config() | self.model_dump(mode="json", exclude={"game"})

    @property
    def budget(self) -> Decimal:
        """Everyone who meets the list of prices is given enough for any row of it."""
        return max(map(abs, self.prices))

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
        if self.games % (starts := len(self.game.assigned_starts) or 1):
            raise ValueError(
                f"Bad setting games = {self.games}: to meet each of the {starts} starts equally "
                f"often, people must play a multiple of {starts} games"
            )
        if list(self.prices) != sorted(set(self.prices)):
            raise ValueError("Bad setting prices: list each once, from the lowest to the highest")
        if self.paid_games > self.games:
            raise ValueError(
                f"Bad setting paid_games = {self.paid_games}: there are only {self.games} games"
            )
        return self


def _fitted(game: GameSettings, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that follow from the game's starts."""
    starts = len(game.assigned_starts)
    if game.finisher:
        games = starts or settings.get("games", _USUAL_TURNS)
        return {"games": games, "opponent": "computer", "computer": game.finisher}
    if starts and "games" not in settings:
        return {"games": -(-_USUAL_GAMES // starts) * starts}
    return {}
