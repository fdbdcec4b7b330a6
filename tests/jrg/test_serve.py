import asyncio
import re
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from lab.simulated.server import PrivateServer
from lab.study.session_configs import study_designs
from tests.support.commands import jrg
from tests.support.sockets import play_through, simulated_subjects


def test_it_makes_the_study_says_where_to_go_and_stops_everything_on_ctrl_c(tmp_path):
    study = tmp_path / "étude 1"
    study.mkdir()
    (study / "analysis.py").write_text("raise SystemExit('A script hid the package.')")
    with PrivateServer(study) as server:
        session = server.create_session("chess_against_computer", 1)
        # The stand-in's solve goes on in the background, and must not hold up the exit.
        other = server.create_session("two_players", 4, players=4, goal=60)
        assert server.recorded(session.code).seed != server.recorded(other.code).seed
        process = psutil.Process(server.process.pid)
        listening = [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"]
        children = process.children(recursive=True)
        if sys.platform == "win32":
            # Ctrl-C would reach the tests too. Even a kill must leave no worker behind.
            server.process.kill()
        else:
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(60) == 0
    assert listening == ["127.0.0.1"]
    assert children
    _, left = psutil.wait_procs(children, timeout=5)
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []
    said = server.log.read_text(encoding="utf-8")
    assert f"{server.url}/" in said
    assert re.search(r"Password: \S{16}\n", said)
    assert "Traceback" not in said
    assert server.recorded(session.code).slots == 1


def test_a_port_in_use_is_named(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, error = jrg(capsys, "serve", "--study", tmp_path, "--port", port)
    assert (status, error) == (2, f"jrg: Port {port} is in use. Choose another with --port.\n")


def test_two_servers_cannot_open_one_study(server, capsys):
    status, _, error = jrg(capsys, "serve", "--study", server.study, "--port", 0)
    assert (status, "already running" in error) == (2, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[defaults]\nprize = -1", "prize = -1"),
        ("[defaults]\ngoal = 0", "goal = 0"),
        ("[defaults]\nchips = -1", "chips = -1"),
        ("[sessions.mine]\ngoal = 0", "'mine'.*goal = 0"),
        ("[rooms.lab]\nseets = 3", "seets.*seats"),
        ('[rooms.lab]\nlabels = ["A1", "A1"]', "A1"),
    ],
)
def test_a_bad_setting_stops_the_start(tmp_path, settings, message):
    (tmp_path / "study.toml").write_text(settings)
    command = [sys.executable, "-m", "jrg", "serve", "--study", tmp_path, "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert re.fullmatch(f"jrg: .*{message}.*\n", done.stderr)


def test_defaults_that_rule_out_a_preset_leave_the_others(tmp_path):
    (tmp_path / "study.toml").write_text("[defaults]\nmatching_group = 4")
    usable, left_out = study_designs(tmp_path)
    assert list(left_out) == ["three_players"]
    assert usable["commit"][1].treatments[0].group_size == 4


def test_a_session_keeps_its_design_and_texts_when_the_study_changes(own_server):
    session = own_server.create_session("two_players", 2, goal=10, games=1, computer="random")
    before = own_server.recorded(session.code)
    own_server.stop()
    (own_server.study / "study.toml").write_text("[defaults]\nprize = 9")
    (own_server.study / "texts/common.toml").write_text('[consent]\ntext = "New words"')
    own_server.start()
    asyncio.run(play_through(own_server, session, simulated_subjects(own_server, session)))
    after = own_server.recorded(session.code)
    assert (after.design, after.texts) == (before.design, before.texts)
    assert sorted(person.results[0].amount for person in after.subjects.values()) == [0, 1]
    later = own_server.recorded(own_server.create_session("commit", 2, computer="random").code)
    assert later.texts_for(None)["consent"]["text"] == "New words"
