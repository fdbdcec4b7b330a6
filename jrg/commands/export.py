from pathlib import Path
from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, SessionsOption, StudyOption
from jrg.output import JsonOption, print_json, stderr, stdout
from lab.study.export import export_study


def command(
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write to.")],
    study: StudyOption = DEFAULT_STUDY,
    session: SessionsOption = None,
    demos: Annotated[bool, typer.Option("--demos", help="Include the Demo page's.")] = False,
    hide_codes: Annotated[
        bool,
        typer.Option(
            "--hide-codes/--keep-codes",
            help="Name people by labels, or by oTree's codes, which open their pages.",
        ),
    ] = True,
    as_json: JsonOption = False,
) -> None:
    """Write the decision log and the study's other tables. It is safe during play."""
    codes, files, notes = export_study(
        study, out, session or (), demos=demos, hide_codes=hide_codes
    )
    for note in notes:
        stderr.print(note)
    if as_json:
        print_json({"sessions": codes, "files": list(map(str, files)), "notes": notes})
    else:
        stdout.print(f"Sessions: {len(codes)}", *map(str, files), sep="\n")
