"""Finds the games: those built in, those of installed packages, and those in a study's folder.

Each is a package with a module `game`, and all are loaded in the same way.
"""

import sys
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path

from design.game_packages import installed_packages
from design.games.base import GameSettings
from design.games.declaration import GameType
from solver.errors import InputError, faulty_code

_loaded: dict[type[GameSettings], GameType] = {}
_study_folders: dict[str, Path] = {}


def games(study: Path | None = None) -> dict[str, GameType]:
    """Every game that a study can play, by name.

    Parameters
    ----------
    study
        A study's folder. Each of its folders that has a `game.py` is a game too.

    Examples
    --------
    >>> list(games())[:3]
    ['race', 'coins', 'bidding']
    """
    own = [make_importable(folder) for folder in game_folders(study)]
    found: dict[str, GameType] = {}
    for game in sorted(map(load, [*installed_packages(), *own]), key=lambda g: (g.rank, g.name)):
        if (other := found.setdefault(game.name, game)) is not game:
            raise InputError(
                f"The games in {other.folder} and {game.folder} are both named {game.name!r}."
            )
    return found


def type_of(settings: GameSettings) -> GameType:
    """The declaration of the game that these settings belong to."""
    if type(settings) not in _loaded:
        load(type(settings).__module__.rpartition(".")[0])
    return _loaded[type(settings)]


def game_folders(study: Path | None) -> list[Path]:
    return sorted(file.parent for file in study.glob("*/game.py")) if study else []


def load(package: str) -> GameType:
    try:
        game = import_module(f"{package}.game").GAME
    except Exception as error:
        raise faulty_code(f"The game {package}", error) from error
    if not isinstance(game, GameType):
        raise InputError(f"In {package}.game, GAME must be a GameType.")
    return _loaded.setdefault(game.settings, game)


def make_importable(folder: Path) -> str:
    """Lets Python import a study's game or app by its folder's name, and returns that name."""
    folder, name = folder.resolve(), folder.name
    if not (name.isidentifier() and name.isascii()):
        raise InputError(f"Rename {folder}: a game or an app is named in letters, digits and _.")
    earlier = _study_folders.get(name)
    if earlier == folder:
        return name
    if earlier:
        # A notebook has gone on to another study, which has a folder of the same name.
        for module in [m for m in sys.modules if m.partition(".")[0] == name]:
            del sys.modules[module]
        sys.path[:] = [path for path in sys.path if path != str(earlier.parent)]
    if str(folder.parent) not in sys.path:
        # At the end, so that a researcher's analysis.py cannot hide a package.
        sys.path.append(str(folder.parent))
    invalidate_caches()
    spec = find_spec(name)
    if folder not in (Path(p).resolve() for p in (spec and spec.submodule_search_locations) or ()):
        raise InputError(f"Rename {folder}: Python already has a module named {name}.")
    _study_folders[name] = folder
    return name
