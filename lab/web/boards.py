"""Serves the `static` folder of each game. It needs no session, so it takes no lock."""

from functools import cache
from pathlib import Path

from starlette.routing import Mount, Router
from starlette.staticfiles import StaticFiles

from design.games import GameSettings, games
from design.games.base import GAMES_APP

BOARDS_PATH = "/jrg/boards/"


def board_folder(game: GameSettings) -> str:
    """The address of the folder with `board.js`. A game that has an app keeps its board there."""
    return f"{BOARDS_PATH}{game.name}" if game.app == GAMES_APP else f"/static/{game.app}"


@cache
def board_files() -> Router:
    folders = {name: game.folder / "static" for name, game in games(Path.cwd()).items()}
    return Router(
        [
            Mount(BOARDS_PATH + name, StaticFiles(directory=str(folder)))
            for name, folder in folders.items()
            if folder.is_dir()
        ]
    )
