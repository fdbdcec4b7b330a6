from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, StudyOption
from jrg.output import stdout
from lab.study.rehearsals import mark


def command(
    sessions: Annotated[list[str], typer.Argument(help="The sessions' codes.")],
    study: StudyOption = DEFAULT_STUDY,
    undo: Annotated[bool, typer.Option("--undo", help="Count them as real again.")] = False,
) -> None:
    """Mark sessions as rehearsals, which jrg pay and jrg export leave out."""
    mark(study, sessions, not undo)
    stdout.print(f"{'Real again' if undo else 'Marked as rehearsals'}: {', '.join(sessions)}")
