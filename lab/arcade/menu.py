"""What a visitor can choose: the entries of each game's `play.toml`, and their opponents."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from design import Design
from design.arms import check_names
from design.configs import read_toml
from design.fields import Settings, validated
from design.games import GameType, games
from lab.arcade.limits import GAMES_AT_A_TABLE
from lab.texts import rules_of, to_html
from solver.errors import InputError

FRIEND, ALONE = "friend", "alone"
_FOR_FUN = {
    "platform": "friends",
    "onboarding": False,
    "practice_games": 0,
    "games": GAMES_AT_A_TABLE,
    "show_up_fee": 0,
    "prize": 0,
    "point_value": 0,
}


class _Entry(Settings):
    name: str = Field(pattern=r"^[\w-]+$")
    title: str
    summary: str = ""
    settings: dict[str, Any] = {}
    levels: dict[str, str] = {}


class Pastime:
    """One card of the front page."""

    def __init__(self, game: GameType, entry: _Entry) -> None:
        self.name, self.title, self.summary = entry.name, entry.title, entry.summary
        config = {**entry.settings, **_FOR_FUN, "game": game.name}
        # With no clock, no computer ever takes a friend's seat, so none needs solving.
        plain = Design.from_config(config | {"computer": "random"})
        self.rules = to_html(rules_of(plain, plain.treatments[0]))
        """As HTML."""
        # So that no game in progress waits while a new table's board is solved for.
        plain.treatments[0].game.prepare()
        seats = plain.treatments[0].game.seats
        levels = entry.levels or {name: name for name in game.settings.computers}
        self.levels = list(levels) if seats > 1 else []
        self.designs = {
            level: Design.from_config(config | {"opponent": "computer", "computer": levels[level]})
            for level in self.levels
        }
        """For each level of the computer, and for `FRIEND` or `ALONE`."""
        if seats <= 2:
            self.designs[ALONE if seats == 1 else FRIEND] = plain


def pastimes() -> dict[str, Pastime]:
    """Those of every installed game, by name."""
    found: dict[str, Pastime] = {}
    for game in games().values():
        for pastime in pastimes_of(game):
            if found.setdefault(pastime.name, pastime) is not pastime:
                raise InputError(f"In {game.folder}, rename {pastime.name}: another game has it.")
    return found


def pastimes_of(game: GameType) -> Iterator[Pastime]:
    """A game without the file is offered with its defaults, and all its computer players."""
    file = game.folder / "play.toml"
    usual = {game.name: {"title": game.name.replace("_", " ").capitalize()}}
    for name, table in (read_toml(file) if file.exists() else usual).items():
        try:
            if not isinstance(table, dict):
                raise InputError("It must be a table.")
            check_names(table, _Entry.model_fields)
            yield Pastime(game, validated(_Entry, {**table, "name": name}))
        except InputError as error:
            raise InputError(f"In {file}, [{name}]: {error}") from None
