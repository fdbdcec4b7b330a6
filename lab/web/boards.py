"""Serves the `static` folder of each game. It needs no session, so it takes no lock."""

from functools import cache
from pathlib import Path

from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles

from design.games import GameSettings, games, type_of
from design.games.base import GAMES_APP
from design.games.missing import MissingGame

BOARDS_PATH = "/jrg/boards/"


def board_addresses(game: GameSettings) -> tuple[str, str]:
    """Of `board.js`, and of `board.css` if there is one. A game with an app keeps them there."""
    if game.app != GAMES_APP:
        return f"/static/{game.app}/board.js", f"/static/{game.app}/board.css"
    folder = BOARDS_PATH + game.name
    styled = (
        not isinstance(game, MissingGame) and (type_of(game).folder / "static/board.css").exists()
    )
    return f"{folder}/board.js", f"{folder}/board.css" if styled else ""


@cache
def board_files(study: Path | None) -> Router:
    folders = {name: game.folder / "static" for name, game in games(study).items()}
    return Router(
        [
            Mount(BOARDS_PATH + name, StaticFiles(directory=str(folder)))
            for name, folder in folders.items()
            if folder.is_dir()
        ]
    )
