import json
import sys
from unittest.mock import patch

from jrg.cli import main


def jrg(capsys, *arguments):
    """Runs a command in this process. Returns its exit status, standard output and error."""
    capsys.readouterr()
    with patch.object(sys, "argv", ["jrg", *map(str, arguments)]):
        try:
            main()
        except SystemExit as exit_:
            return exit_.code or 0, *capsys.readouterr()
    raise AssertionError("The command did not exit.")


def jrg_json(capsys, *arguments):
    status, out, error = jrg(capsys, *arguments, "--json")
    assert status == 0, error
    return json.loads(out)
