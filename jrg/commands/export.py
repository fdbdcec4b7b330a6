from pathlib import Path
from typing import Annotated

import typer

from jrg.options import DEFAULT_STUDY, SessionsOption, StudyOption
from jrg.output import JsonOption, print_json, stderr, stdout
from lab.study.export import export, missing_columns
from lab.study.sessions import read_sessions


def command(
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write to.")],
    study: StudyOption = DEFAULT_STUDY,
    session: SessionsOption = None,
    demos: Annotated[bool, typer.Option("--demos", help="Include the Demo page's.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write the decision log and the study's other tables. It is safe during play."""
    sessions = read_sessions(study, session or ())
    real = [s for s in sessions if not s.demo]
    if len(real) < len(sessions) and not (demos or session):
        if any(s.subjects for s in real):
            stderr.print(f"Demo sessions left out: {len(sessions) - len(real)}. See --demos.")
            sessions = real
        else:
            stderr.print("Only demo sessions have been played, so this export holds those.")
    files = export(sessions, out)
    for problem in missing_columns(sessions):
        stderr.print(problem)
    if as_json:
        print_json({"sessions": [s.code for s in sessions], "files": list(map(str, files))})
    else:
        stdout.print(f"Sessions: {len(sessions)}", *files, sep="\n")
