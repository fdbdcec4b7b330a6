"""The settings of each game, by the value of the setting `game`."""

from design.games.base import GameSettings
from design.games.bidding import BiddingSettings
from design.games.coins import CoinSettings
from design.games.race import RaceSettings

GAMES: dict[str, type[GameSettings]] = {
    game.name: game for game in (RaceSettings, CoinSettings, BiddingSettings)
}

__all__ = ["GAMES", "GameSettings"]
