"""Follows both tutorials as they are written."""

import re
import shlex
import sys
from pathlib import Path

from lab.simulated.server import PrivateServer, client
from tests.support.commands import jrg

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_from_nothing_to_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for language, block in blocks("tutorial.md"):
        if language == "toml":
            with Path("first/study.toml").open("a", encoding="utf-8") as file:
                file.write(block)
            continue
        words = shlex.split(block.removeprefix("./run jrg "))
        if words[0] == "serve":
            command = [sys.executable, "-P", "-m", "jrg", *words, "--port", "{port}"]
            with PrivateServer(tmp_path, command=command) as server:
                link = re.findall(r"http://\S+", server.log.read_text("utf-8"))[-1]
                assert "Try against the computer" in client().get(link).text
        else:
            status, printed, error = jrg(capsys, *words)
            assert status == 0, error
    assert "simulated" in Path("rehearsal/report.html").read_text("utf-8")
    assert "game_number" in printed and list(Path("report/tables").glob("regression*.tex"))


def test_the_same_in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for _, block in blocks("tutorial-python.md"):
        exec(block, names)
    bias = names["results"].treatments.set_index("treatment")["bias"]
    assert abs(bias["free"] - 6) < 1.5 and abs(bias["plan"]) < 1.5
    assert list(names["results"].contrasts["verdict"]) == ["first"]
    assert Path("report/report.html").exists()
