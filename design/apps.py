"""The order of a session's oTree apps, and the study's own apps among them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from design.games import games
from design.games.base import GAMES_APP
from design.games.registry import make_importable
from solver.errors import InputError, unknown

FIRST_APP, LAST_APP = "onboarding", "payout"


class AppSequence(NamedTuple):
    before: tuple[str, ...]
    """The study's own apps, between practice and the games."""
    games: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def own(self) -> tuple[str, ...]:
        return self.before + self.after


def game_apps() -> list[str]:
    return list(dict.fromkeys([*(a for g in games().values() for a in g.settings.apps), GAMES_APP]))


def split(apps: Sequence[str]) -> AppSequence:
    """Raises InputError for an order that cannot work."""
    if len(set(apps)) < len(apps):
        raise _refused("an app can come only once")
    if not apps or apps[0] != FIRST_APP:
        raise _refused(f'it must start with "{FIRST_APP}", so that consent comes before all else')
    if apps[-1] != LAST_APP:
        raise _refused(
            f'it must end with "{LAST_APP}", and not with {apps[-1]!r}. Nobody goes past the '
            "earnings page, and it has to show what every app paid"
        )
    middle, known = tuple(apps[1:-1]), game_apps()
    places = [place for place, app in enumerate(middle) if app in known]
    if not places:
        raise _refused(f'put "{GAMES_APP}" at the place where the games are played')
    playing = middle[places[0] : places[-1] + 1]
    for app in playing:
        if app not in known:
            raise _refused(f"{app!r} must come before or after the games' apps, not between them")
    return AppSequence(middle[: places[0]], playing, middle[places[-1] + 1 :])


def app_folders(study: Path) -> list[Path]:
    """The folders that look like oTree apps, in either of oTree's styles."""
    files = [*study.glob("*/__init__.py"), *study.glob("*/models.py")]
    return sorted({file.parent for file in files if b"BasePlayer" in file.read_bytes()})


def source_of(app: str, study: Path) -> str:
    """The code and the templates of an own app. Raises InputError if the study lacks it."""
    present = [folder.name for folder in app_folders(study)]
    if app not in present:
        error = unknown("app", app, [*present, *game_apps()])
        raise _refused(f"{study / app} holds no oTree app. {error}".rstrip("."))
    make_importable(study / app)
    files = [file for file in (study / app).rglob("*") if file.suffix in (".py", ".html")]
    return "\n".join(file.read_text("utf-8", "replace") for file in files)


def shared_code(study: Path) -> list[Path]:
    """The modules beside the apps, which any of them may import."""
    apps = app_folders(study)
    packages = [file for file in study.glob("[!.]*/*.py") if file.parent not in apps]
    return sorted([*study.glob("*.py"), *packages])


def names_in(apps: Sequence[str], study: Path) -> set[str]:
    """Every word in these apps. A setting that is none of them would do nothing."""
    shared = [*shared_code(study), *study.glob("_templates/**/*.html")] if apps else []
    sources = [source_of(app, study) for app in apps]
    sources += [file.read_text("utf-8", "replace") for file in shared]
    return {word for source in sources for word in re.findall(r"\w+", source)}


def _refused(reason: str) -> InputError:
    return InputError(f"Bad setting app_sequence: {reason}.")
