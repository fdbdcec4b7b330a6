from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, StudyOption
from jrg.output import stdout
from lab.admin.logins import new_link
from lab.study.secrets import ADMIN_USERNAME, SECRETS_FILE, study_secrets
from lab.study.server import network_addresses, serve

_EVERY_NETWORK = "0.0.0.0"


def command(
    study: StudyOption = DEFAULT_STUDY,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    lan: Annotated[bool, typer.Option("--lan", help="Serve the lab's network too.")] = False,
) -> None:
    """Run the lab, making the study's folder if it is new."""
    folder, host = study.resolve(), _EVERY_NETWORK if lan else host

    def announce(port: int) -> None:
        hosts = [*network_addresses(), "127.0.0.1"] if host == _EVERY_NETWORK else [host]
        stdout.print(f"Study:    {folder}")
        addresses = [f"http://{f'[{name}]' if ':' in name else name}:{port}" for name in hosts]
        for address in addresses:
            stdout.print(f"Open:     {address}/")
        stdout.print(f"Username: {ADMIN_USERNAME}")
        stdout.print(f"Password: {study_secrets(folder).admin_password}")
        stdout.print(f"The password and the REST key are in {SECRETS_FILE}. Ctrl-C stops.")
        stdout.print("\nThe study's home page, by a link that logs in once:")
        link = new_link()
        for address in addresses:
            stdout.print(f"  {address}{link}")

    serve(folder, host, port, announce)
