from pathlib import Path
from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, StudyOption
from jrg.output import stderr, stdout
from lab.record.known_sessions import LEDGER_PATH
from lab.study.payments import PAYMENTS_FOLDER
from lab.study.restore import restore


def command(
    archive: Annotated[Path, typer.Argument(help="A file that jrg backup wrote.")],
    study: StudyOption = DEFAULT_STUDY,
) -> None:
    """Put a study back from a backup. Nothing is overwritten."""
    had_ledger = (study / LEDGER_PATH).exists()
    if aside := restore(archive, study):
        stdout.print(f"The files that were in the way are now in {aside}.")
    stdout.print(
        f"Restored {study}. Entry links and seat links work as before. "
        "Places that were free have new single-use links."
    )
    if not had_ledger:
        stderr.print(
            f"If anyone was paid after this backup, copy the latest {PAYMENTS_FOLDER} folder into "
            "the study before running jrg serve or jrg pay."
        )
