"""jrg package: a replication package, ready to deposit."""

from pathlib import Path
from typing import Annotated

import typer

from jrg.commands.analyze import (
    Columns,
    Encoding,
    Files,
    Formulas,
    KeepInterrupted,
    Primary,
    Rules,
    SkipFaultyGames,
    Study,
    Values,
    named_values,
    warn,
)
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
    primary: Primary = None,
    rules: Rules = None,
    study: Study = None,
    columns: Columns = None,
    values: Values = None,
    encoding: Encoding = None,
    skip_faulty_games: SkipFaultyGames = False,
    as_json: JsonOption = False,
) -> None:
    """Bundle anonymous data, the code and the results, with one command that rebuilds them."""
    from analysis.logs.reading import Reading
    from analysis.package.build import build_package

    named = named_values("--column", columns), named_values("--set", values)
    published = build_package(
        files,
        out,
        formulas=formulas or (),
        keep_interrupted=keep_interrupted,
        keep=keep or (),
        drop=drop or (),
        primary=primary,
        rules=rules or (),
        reading=Reading(*named, encoding, skip_faulty_games, study),
    )
    warn(published.warnings)
    if as_json:
        print_json({"package": str(out), "withheld": published.withheld})
        return
    stdout.print(f"Wrote {out}. In it, `python rebuild.py` rebuilds every table and figure.")
    if published.withheld:
        stdout.print(f"Left out, as they could identify someone: {', '.join(published.withheld)}.")
    stdout.print("Read the data before you deposit them: rare survey answers can identify too.")
