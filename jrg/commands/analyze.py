"""jrg analyze: from decision logs to a verdict and a report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod
from rich.segment import Segments
from rich.table import Table as TerminalTable

from jrg.output import JsonOption, print_json, stderr, stdout

if TYPE_CHECKING:
    from analysis.pipeline import Analysis
    from analysis.report import Table

_LABEL = 12
"""The narrowest that a column of labels gets."""

Files = Annotated[
    list[Path], typer.Argument(help="Decision logs as CSV or xlsx, or folders from `jrg export`.")
]
Formulas = Annotated[
    list[str] | None,
    typer.Option(
        "--formula",
        help="A regression on the counted choices, such as 'loss ~ game_number'. Repeatable.",
    ),
]
KeepInterrupted = Annotated[
    bool,
    typer.Option(
        "--keep-interrupted",
        help="Count people's choices in games where a clock or stand-in moved.",
    ),
]


def command(
    files: Files,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="A folder for the report, tables, figures and data."),
    ] = None,
    formulas: Formulas = None,
    keep_interrupted: KeepInterrupted = False,
    as_json: JsonOption = False,
) -> None:
    """Score every choice against the solution, and tell bias from noise."""
    from analysis.pipeline import analyze_files

    analysis = analyze_files(files, formulas=formulas or (), keep_interrupted=keep_interrupted)
    pages = analysis.write(out) if out else []
    if as_json:
        result = analysis.to_dict()
        print_json(result)
        for warning in result.get("warnings", ()):
            stderr.print(_printable(f"Warning: {warning}"))
    else:
        show(analysis)
    for page in pages:
        stderr.print(f"Wrote {page}")


def show(analysis: "Analysis") -> None:
    """Each report's findings, its first table, and the researcher's own regressions."""
    for report in analysis.reports.values():
        stdout.print(report.title + " (simulated subjects)" * report.simulated, style="bold")
        for finding in report.findings:
            stdout.print(f"\n{_printable(finding)}", soft_wrap=False)
        own = [table for table in report.tables if table.name.startswith("regression_")]
        for table in [*report.tables[:1], *own]:
            _print_table(table)
        for warning in report.warnings:
            stderr.print(_printable(f"Warning: {warning}"))


def _print_table(table: "Table") -> None:
    """Headings and labels wrap. A table that is still too wide overflows, and is never cut."""
    shown = TerminalTable(
        box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False, pad_edge=False
    )
    rows = [["\n".join(map(_printable, cell)).strip() for cell in row] for row in table.rows()]
    needed = -2
    for at, name in enumerate(table.columns):
        heading, numeric = _printable(table.heading(name)), table.is_numeric(name)
        widest = max((cell_len(line) for row in rows for line in row[at].split("\n")), default=0)
        least = max(widest if numeric else min(widest, _LABEL), *map(cell_len, heading.split()))
        side: JustifyMethod = "right" if numeric else "left"
        fixed = least if numeric or widest <= _LABEL else None
        shown.add_column(heading, justify=side, overflow="fold", width=fixed)
        needed += least + 2
    for row in rows:
        shown.add_row(*row)
    stdout.print(f"\n{_printable(table.title)}", style="italic")
    options = stdout.options.update_width(max(stdout.width, needed))
    stdout.print(Segments(stdout.render(shown, options)))


def _printable(text: str) -> str:
    """A label cannot steer the terminal, nor fail in an encoding that lacks one of its letters."""
    text = "".join(letter if letter.isprintable() else " " for letter in text.replace("−", "-"))
    return text.encode(stdout.encoding, "replace").decode(stdout.encoding)
