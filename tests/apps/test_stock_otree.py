"""The checkout under oTree's own commands."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lab.simulated.server import PrivateServer
from tests.support.sockets import play_through, simulated_subjects

ROOT = Path(__file__).parents[2]
OTREE = shutil.which("otree", path=Path(sys.executable).parent)
pytestmark = pytest.mark.skipif(not OTREE, reason="This Python has no `otree` command.")


@pytest.fixture
def checkout(tmp_path):
    """What oTree needs of the checkout, where its databases do no harm."""
    for app in (path.parent for path in ROOT.glob("*/tests.py")):
        shutil.copytree(app, tmp_path / app.name)
    shutil.copytree(ROOT / "_static", tmp_path / "_static")
    shutil.copy(ROOT / "settings.py", tmp_path)
    return tmp_path


def test_bots_play_every_session_config(checkout):
    (checkout / "study.toml").write_text(
        '[defaults]\ngames = 1\ngoal = 20\ncomputer = "random"\n'
        "[sessions.single_turns]\nstarts = [[0, 5]]"
    )
    done = subprocess.run([OTREE, "test"], cwd=checkout, capture_output=True, text=True)
    said = done.stdout + done.stderr
    assert done.returncode == 0, said
    assert said.count("Bots completed session") == said.count("Creating '") > 10


@pytest.mark.parametrize("command", ["devserver", "prodserver"])
def test_a_game_is_played_to_its_end(checkout, command):
    server = PrivateServer(checkout, command=[OTREE, command, "127.0.0.1:{port}"])
    server.start()
    try:
        session = server.create_session("commit", 2, goal=15, games=1, computer="random")
        asyncio.run(play_through(server, session, simulated_subjects(server, session)))
    finally:
        server.kill(with_children=True)
    people = server.recorded(session.code).subjects.values()
    assert [person.outcome for person in people] == ["completed"] * 2
