from pathlib import Path
from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, StudyOption
from jrg.output import stderr, stdout
from lab.study.payments.copies import check_up_to_date
from lab.study.payments.ledger import ledger_file
from lab.study.restore import restore
from solver.errors import InputError


def command(
    archive: Annotated[Path, typer.Argument(help="A file that jrg backup wrote.")],
    study: StudyOption = DEFAULT_STUDY,
) -> None:
    """Put a study back from a backup. Nothing is overwritten."""
    if aside := restore(archive, study):
        stdout.print(f"The files that were in the way are now in {aside}.")
    stdout.print(
        f"Restored {study}. Entry links and seat links work as before. "
        "Places that were free have new single-use links."
    )
    try:
        check_up_to_date(study, ledger_file(study))
    except InputError as doubt:
        stderr.print(f"Before you serve or pay: {doubt}")
