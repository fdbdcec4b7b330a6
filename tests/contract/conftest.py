"""A game is covered as soon as it is in design.games.GAMES, and so is each of its presets."""

from contextlib import chdir
from importlib import import_module

import pytest

from design import Design, load_design
from design.configs import session_configs
from design.games import games
from lab.study.folder import make_study

DESIGNS = {name: Design.from_config({"game": name}) for name in games()} | {
    name: load_design(name) for name in session_configs()
}
# Presets that differ only in who plays, or how often, share one game.
TREATMENTS = {
    arm.game: pytest.param(arm, id=arm.game.label)
    for design in DESIGNS.values()
    for arm in design.treatments
}


@pytest.fixture(scope="module", params=TREATMENTS.values())
def treatment(request):
    return request.param


@pytest.fixture(scope="session")
def apps(tmp_path_factory):
    """Importing an app registers its board. It loads oTree, which writes to the working folder."""
    make_study(study := tmp_path_factory.mktemp("contract"))
    with chdir(study), pytest.MonkeyPatch.context() as patch:
        patch.delenv("DATABASE_URL", raising=False)
        patch.setenv("OTREE_IN_MEMORY", "1")
        return {app: import_module(app) for game in games().values() for app in game.settings.apps}
