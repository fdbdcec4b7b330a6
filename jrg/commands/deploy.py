from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, StudyOption
from jrg.output import stderr, stdout
from lab.deploy.steps import deploy
from lab.study.secrets import ADMIN_USERNAME


def command(
    target: Annotated[
        str, typer.Argument(metavar="USER@HOST", help="A Debian or Ubuntu machine, as for ssh.")
    ],
    study: StudyOption = DEFAULT_STUDY,
    domain: Annotated[
        str | None, typer.Option(help="A name of your own that points at the machine.")
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Restart even while people play.")] = False,
) -> None:
    """Put the study on a server, behind HTTPS, or update it there."""
    deployed = deploy(study.resolve(), target, domain, now, lambda step: stderr.print(f"{step}…"))
    stdout.print(f"Open:     {deployed.address}/")
    stdout.print(f"Username: {ADMIN_USERNAME}")
    stdout.print(f"Password: {deployed.password}")
    stdout.print(f"\nThe study's home page, by a link that logs in once:\n  {deployed.link}")
