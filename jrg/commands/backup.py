import time
from pathlib import Path
from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, StudyOption
from jrg.output import stdout
from lab.study.backup import back_up


def command(
    study: StudyOption = DEFAULT_STUDY,
    out: Annotated[Path | None, typer.Option(help="The zip file to write.")] = None,
) -> None:
    """Save the whole study in one file. It is safe during play."""
    archive = out or study / "backups" / time.strftime("%Y%m%d-%H%M%S.zip")
    back_up(study, archive)
    stdout.print(archive)
