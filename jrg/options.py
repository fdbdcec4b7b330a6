"""Options that several of the study's commands share."""

from pathlib import Path
from typing import Annotated

import typer

from solver.errors import InputError

DEFAULT_STUDY = Path("study")

StudyOption = Annotated[Path, typer.Option("--study", help="The study's folder.")]
SessionsOption = Annotated[
    list[str] | None, typer.Option("--session", help="Only this session's code. Repeatable.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", help="A setting to change, such as goal=50. Repeatable."),
]


def changed_settings(pairs: list[str] | None) -> dict[str, str]:
    """The values stay text. The design reads each as its setting's type."""
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--set takes NAME=VALUE, not {pair!r}.")
    return {name.strip(): value.strip() for name, value in (p.split("=", 1) for p in pairs or ())}
