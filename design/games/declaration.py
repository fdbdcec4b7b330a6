"""All that the platform needs to know about a game, in one frozen object."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from design import codebook as shared
from design.codebook import Codebook, Column
from design.games.base import GameSettings
from design.games.step import Step


@dataclass(frozen=True, eq=False)
class GameType:
    """A game's declaration. The file `game.py` in the game's folder names it `GAME`.

    The folder also holds `texts.toml`, `static/board.js` and, optionally, `static/board.css`,
    `presets.toml` and a package `commands`.

    Parameters
    ----------
    settings
        The game's subclass of `GameSettings`, which gives its name and its rules.
    board
        From the settings, the state as a seat sees it, that seat and the public steps, to the JSON
        data that `board.js` draws. The subject can read all of it.
    codebook
        The columns of the game's log. `log_of` makes one.
    row
        From the settings and a player's step, the values of the game's own columns. The step
        includes the moves of chance that followed it. None leaves the step out of the log.
    analysis
        The name of a module that defines `ANALYSIS`. Without one, the game gets the basic report.
    piloted
        The presets that `jrg pilot` plays when none is named and this game is listed first.
    featured
        The presets that the home page shows unfolded.
    rank
        Games are listed by rank, and then by name. The first is the default of the setting `game`.
    """

    settings: type[GameSettings]
    board: Callable[[Any, Any, int, Sequence[Step]], Mapping[str, Any]]
    codebook: Codebook
    row: Callable[[Any, Step], Mapping[str, Any] | None] = lambda settings, step: {}
    analysis: str | None = None
    piloted: tuple[str, ...] = ()
    rank: int = 100
    featured: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def package(self) -> str:
        return self.settings.__module__.rpartition(".")[0]

    @property
    def folder(self) -> Path:
        return Path(sys.modules[self.settings.__module__].__file__ or "").parent


def log_of(game: str, *columns: Column) -> Codebook:
    """The codebook of a log with the columns that every game has, and these.

    Parameters
    ----------
    game
        The game's name. The log's file is `NAME_decisions.csv`.
    *columns
        The game's own columns, which its `row` fills.

    Examples
    --------
    >>> log_of("balloon", Column("pumps", "whole", "Pumps so far.")).file
    'balloon_decisions.csv'
    """
    move = Column("move", "label", "The move. A forfeit was lost to the clock.", required=True)
    faces = Column("faces", "label", "The faces that the move threw, separated by spaces.")
    return Codebook(
        f"{game}_decisions.csv",
        f"Moves of the game {game}",
        (*shared.LEADING, shared.SEAT, *columns, move, faces, *shared.TRAILING),
    )
