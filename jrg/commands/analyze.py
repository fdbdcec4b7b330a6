"""jrg analyze: from decision logs to a verdict and a report."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod
from rich.segment import Segments
from rich.table import Table as TerminalTable

from jrg.output import JsonOption, print_json, stderr, stdout
from solver.errors import InputError

if TYPE_CHECKING:
    from analysis.pipeline import Analysis
    from analysis.report import ReportTable

_LABEL = 12
"""The narrowest that a column of labels gets."""

Files = Annotated[
    list[Path],
    typer.Argument(help="Decision logs as CSV, xlsx or Stata, or folders from `jrg export`."),
]
Formulas = Annotated[
    list[str] | None,
    typer.Option(
        "--formula",
        help="A regression on the counted choices, such as 'loss ~ game_number'. It may begin with "
        "logit:, probit:, mixed: or interval:. Repeatable.",
    ),
]
KeepInterrupted = Annotated[
    bool,
    typer.Option(
        "--keep-interrupted",
        help="Count people's choices in games where a clock or stand-in moved.",
    ),
]
Primary = Annotated[
    str | None,
    typer.Option(
        metavar="FIRST,SECOND",
        help="The primary contrast. The others are adjusted. By default, the design's.",
    ),
]
Rules = Annotated[
    list[Path] | None,
    typer.Option(
        exists=True,
        dir_okay=False,
        help="A Python file of your own rules of behaviour. Repeatable.",
    ),
]
Study = Annotated[
    Path | None,
    typer.Option(exists=True, file_okay=False, help="The study's folder, for its own games."),
]
_PANEL = "Other labs' logs"
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=THEIRS",
        help="The heading of one of our columns, such as participant=subject. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Values = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="COLUMN=VALUE",
        help="The value of a column that the log lacks, such as goal=100. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(help="Of files that are not Unicode, such as shift_jis.", rich_help_panel=_PANEL),
]
SkipFaultyGames = Annotated[
    bool,
    typer.Option(
        "--skip-faulty-games",
        help="Leave out the games that break the rules, and list them.",
        rich_help_panel=_PANEL,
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
    primary: Primary = None,
    rules: Rules = None,
    study: Study = None,
    columns: Columns = None,
    values: Values = None,
    encoding: Encoding = None,
    skip_faulty_games: SkipFaultyGames = False,
    as_json: JsonOption = False,
) -> None:
    """Score every choice against the solution, and tell bias from noise."""
    from analysis.logs.reading import Reading
    from analysis.logs.rows import RowError
    from analysis.pipeline import analyze_files
    from analysis.report.latex import latex, needs_unicode_engine

    named = named_values("--column", columns), named_values("--set", values)
    try:
        analysis = analyze_files(
            files,
            formulas=formulas or (),
            keep_interrupted=keep_interrupted,
            primary=primary,
            rules=rules or (),
            reading=Reading(*named, encoding, skip_faulty_games, study),
        )
    except RowError as error:
        if skip_faulty_games or "game" not in error.rows:
            raise
        raise InputError(f"{error} To leave out such games, add --skip-faulty-games.") from None
    pages = analysis.write(out) if out else []
    if as_json:
        print_json(analysis.to_dict())
        warn(analysis.warnings)
    else:
        show(analysis)
    for page in pages:
        stderr.print(f"Wrote {page}")
    tables = (
        [table for report in analysis.reports.values() for table in report.tables] if out else []
    )
    if any(needs_unicode_engine(latex(table)) for table in tables):
        warn(["Some LaTeX tables have letters that pdflatex lacks. Use lualatex or xelatex."])


def show(analysis: "Analysis") -> None:
    """Each report's findings, its summary, and the researcher's own regressions."""
    for report in analysis.reports.values():
        stdout.print(report.title + " (simulated subjects)" * report.simulated, style="bold")
        for question, answer in report.answers.items():
            stdout.print(f"\n{question}", style="bold")
            stdout.print(_printable(answer), soft_wrap=False)
        for finding in report.findings:
            stdout.print(f"\n{_printable(finding)}", soft_wrap=False)
        own = [table for table in report.tables if table.name.startswith("regression_")]
        for table in [*report.summary, *own]:
            _print_table(table)
    warn(analysis.warnings)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        stderr.print(_printable(f"Warning: {warning}"))


def named_values(option: str, pairs: list[str] | None) -> dict[str, str]:
    """From an option that is given as NAME=VALUE, once for each name."""
    found: dict[str, str] = {}
    for pair in pairs or ():
        name, _, value = (part.strip() for part in pair.partition("="))
        if not (name and value):
            raise InputError(f"{option} takes two names with = between them, not {pair!r}.")
        if found.setdefault(name, value) != value:
            raise InputError(f"{option} is given twice for {name}.")
    return found


def _print_table(table: "ReportTable") -> None:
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
