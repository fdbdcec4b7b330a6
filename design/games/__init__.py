"""What a game declares, and the one registry that finds the declarations."""

from design.codebook import Column
from design.games.base import GameSettings, Traits
from design.games.declaration import GameType, log_of
from design.games.registry import games
from design.games.registry import type_of as type_of
from design.games.step import Step

__all__ = ["Column", "GameSettings", "GameType", "Step", "Traits", "games", "log_of"]
