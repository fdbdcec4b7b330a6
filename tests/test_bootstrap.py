"""`./run`, in a copy of the checkout whose uv is a stand-in that notes what it is asked."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import bootstrap

FAKE_UV = """#!/bin/sh
echo "$*" >> "$(dirname "$0")/asked"
[ "$2" = "$UV_FAILS" ] && exit 1
[ "$2" = venv ] || exit 0
"$PYTHON" -m venv --without-pip .venv
printf '#!/bin/sh\\necho jrg "$@"; exit 7' > .venv/bin/jrg
chmod +x .venv/bin/jrg
"""


@pytest.fixture
def clone(tmp_path):
    if sys.platform == "win32":
        pytest.skip("The stand-in for uv is a shell script.")
    (folder := tmp_path / "my étude").mkdir()
    for name in ("run", "bootstrap.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(bootstrap.ROOT / name, folder)
    (tmp_path / "uv").write_text(FAKE_UV)
    (tmp_path / "uv").chmod(0o755)
    return folder


def run(clone, *command, **variables):
    """Returns the finished process, and what uv was asked."""
    (asked := clone.parent / "asked").write_text("")
    path = f"{clone.parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PYTHON": str(Path(sys.executable).resolve())} | variables
    done = subprocess.run(["./run", *command], cwd=clone, env=env, capture_output=True, text=True)
    return done, asked.read_text()


def test_each_part_is_installed_once_and_only_when_needed(clone):
    done, asked = run(clone, "jrg", "two words")
    assert (done.returncode, done.stdout) == (7, "jrg two words\n")
    assert "--editable ." in asked and "--requirement" not in asked and "postgres" not in asked
    assert run(clone, "jrg")[1] == ""
    assert ".[postgres]" in run(clone, "jrg", DATABASE_URL="postgresql://")[1]
    assert "--requirement requirements.txt" in run(clone, "python", "-V")[1]
    assert run(clone, "python", "-V")[1] == run(clone, "jrg")[1] == ""


def test_new_pins_update_the_environment_and_a_move_remakes_it(clone):
    run(clone, "jrg")
    (clone / "requirements.txt").write_text("")
    asked = run(clone, "jrg")[1]
    assert "pip install" in asked and "--quiet venv" not in asked
    assert "--quiet venv" in run(clone.rename(clone.with_name("moved")), "jrg")[1]


def test_a_failed_setup_says_what_to_do_and_is_tried_again(clone):
    done, _ = run(clone, "jrg", UV_FAILS="venv")
    assert done.returncode == 2 and "Install Python 3.1" in done.stderr
    done, _ = run(clone, "jrg", UV_FAILS="pip")
    assert done.returncode == 2 and "Check the network" in done.stderr
    assert run(clone, "jrg")[0].returncode == 7
    done, _ = run(clone, "jgr")
    assert done.returncode == 127 and "no command 'jgr'" in done.stderr


@pytest.mark.parametrize(
    ("system", "machine"),
    [("linux", "x86_64"), ("darwin", "x86_64"), ("darwin", "arm64"), ("win32", "ARM64")],
)
def test_each_platform_has_one_pin_for_each_library(system, machine):
    lines = (bootstrap.ROOT / "requirements.txt").read_text("utf-8").splitlines()
    here = {"sys_platform": system, "platform_machine": machine}
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    names = [pin.name for pin in pins if not pin.marker or pin.marker.evaluate(here)]
    assert len(names) == len(set(names))
    # CI has one Python, so a library pinned for another would go untested.
    assert not [pin for pin in pins if "python" in str(pin.marker)]
    assert {pin.name for pin in pins} - set(names) <= {"colorama", "psycopg2-binary"}
