from typing import Annotated

import typer

from jrg.output import stdout

_EVERY_NETWORK = "0.0.0.0"


def command(
    host: Annotated[
        str, typer.Option(help=f"The address to listen on. {_EVERY_NETWORK} serves every network.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
) -> None:
    """Serve the games for fun, with no login and no study."""
    # Imported here, so that listing the commands loads no web server.
    from lab.arcade.server import serve
    from lab.study.server import network_addresses

    def announce(port: int) -> None:
        for name in [*network_addresses(), "127.0.0.1"] if host == _EVERY_NETWORK else [host]:
            stdout.print(f"Open: http://{f'[{name}]' if ':' in name else name}:{port}/")
        stdout.print(
            "Anyone who can reach this address can play. Ctrl-C stops, and ends all games."
        )

    serve(host, port, announce)
