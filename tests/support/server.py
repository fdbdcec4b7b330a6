"""A real server with the same dice in every run, so that no test passes or fails by luck."""

import os
import sys
from hashlib import sha256

from lab.simulated.server import PrivateServer

_SEED = sha256(os.environ.get("JRG_TEST_DICE", "").encode()).hexdigest()
_PROGRAM = """
import jrg.cli, lab.live.hall
create = lab.live.hall.Hall.create
lab.live.hall.Hall.create = lambda hall, code, design, about, seed=None: create(
    hall, code, design, about, seed or "{seed}"
)
{first}
jrg.cli.main()
"""


class SeededServer(PrivateServer):
    def __init__(self, study, environment=None, first="", command="serve --study ."):
        """`first` is Python that the server's process runs before the command."""
        program = _PROGRAM.format(seed=_SEED, first=first)
        words = [sys.executable, "-P", "-c", program, *command.split(), "--port", "{port}"]
        super().__init__(study, environment, words)
