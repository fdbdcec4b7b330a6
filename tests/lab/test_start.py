"""What `jrg serve` says of a study that cannot start, and what it starts in spite of."""

import pytest

from lab.simulated.server import PrivateServer, client
from tests.support.commands import jrg


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("study.toml", "[defaults]\nlabel = [1]", "Bad setting label"),
        ("study.toml", "[defaults]\nx = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("study.toml", "[defaults]\ncurrency = “€”", "curly quotes"),
        ("study.toml", '[rooms.lab]\nlabels = ["PC 01"]', "without spaces"),
        ("db.sqlite3", "no database" * 100, "db.sqlite3 is damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(tmp_path, capsys, monkeypatch, file, content, message):
    monkeypatch.delattr("lab.study.server._start_otree")
    (tmp_path / file).write_text(content, "utf-8")
    status, _, error = jrg(capsys, "serve", "--study", tmp_path, "--port", 0)
    assert status == 2 and message in error


def test_a_running_session_outlasts_its_config_and_a_seat_is_typed_in_any_case(tmp_path):
    rooms = '[rooms.lab]\nlabels = ["PC-01", "T02"]\nsecure_links = false\n'
    (tmp_path / "study.toml").write_text(rooms)
    with PrivateServer(tmp_path, {"DATABASE_URL": ""}) as server:
        code = server.create_session("coins", 2, "lab", rows=1).code
        room = f"{server.url}/room/lab?welcome_page_ok=1&participant_label="
        page = client().get(room + "pc-01").url
        server.stop()
        (tmp_path / "study.toml").write_text(rooms + '[defaults]\ncomputer = "hold at 20"')
        server.start()
        assert "'coins' is left out" in server.log.read_text("utf-8")
        assert "/Instructions/" in client().post(page, {"consent": "yes"}).url
        assert [person.label for person in server.recorded(code).subjects.values()] == ["PC-01"]
