"""Running the arcade in this process."""

from collections.abc import Callable
from contextlib import closing

from lab.arcade.app import arcade
from lab.arcade.tables import Tables
from lab.study.server import listen, run


def serve(host: str, port: int, announce: Callable[[int], None]) -> None:
    """Serves until Ctrl-C. `announce` gets the port once every game has been checked."""
    tables = Tables()
    with closing(listen(host, port)) as listener, closing(tables.hall):
        run(arcade(tables), listener, lambda: announce(listener.getsockname()[1]))
