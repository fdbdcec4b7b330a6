"""jrg package: a replication package, ready to deposit."""

from pathlib import Path
from typing import Annotated

import typer

from jrg.commands.analyze import Files, Formulas, KeepInterrupted
from jrg.output import JsonOption, print_json, stdout


def command(
    files: Files,
    out: Annotated[Path, typer.Option(help="A new folder, or a file name that ends in .zip.")],
    formulas: Formulas = None,
    keep_interrupted: KeepInterrupted = False,
    keep: Annotated[
        list[str] | None, typer.Option(help="A column of your own to publish. Repeatable.")
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(help="A further column to leave out. Repeatable.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Bundle anonymous data, the code and the results, with one command that rebuilds them."""
    from analysis.package.build import build_package

    study = build_package(
        files,
        out,
        formulas=formulas or (),
        keep_interrupted=keep_interrupted,
        keep=keep or (),
        drop=drop or (),
    )
    if as_json:
        print_json({"package": str(out), "withheld": study.withheld})
        return
    stdout.print(f"Wrote {out}. In it, `python rebuild.py` rebuilds every table and figure.")
    if study.withheld:
        stdout.print(f"Left out, as they could identify someone: {', '.join(study.withheld)}.")
    stdout.print("Read the data before you deposit them: rare survey answers can identify too.")
