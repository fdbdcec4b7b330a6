import json
import subprocess
import sys
from unittest.mock import patch

from typer.testing import CliRunner

from jrg.cli import build, main


def invoke(command, *arguments):
    """A command's standard output. Its errors are raised, and not turned into messages."""
    words = [command, *map(str, arguments)]
    result = CliRunner().invoke(build(command), words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def jrg(capsys, *arguments):
    """Runs a command in this process. Returns its exit status, standard output and error."""
    capsys.readouterr()
    with patch.object(sys, "argv", ["jrg", *map(str, arguments)]):
        try:
            main()
        except SystemExit as exit_:
            return exit_.code or 0, *capsys.readouterr()
    raise AssertionError("The command did not exit.")


def jrg_apart(*arguments):
    """In a process of its own, which has imported no other study's apps. Returns its error."""
    command = [sys.executable, "-m", "jrg", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2, done
    return done.stderr


def jrg_json(capsys, *arguments):
    status, out, error = jrg(capsys, *arguments, "--json")
    assert status == 0, error
    return json.loads(out)
