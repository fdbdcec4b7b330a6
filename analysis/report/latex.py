"""Tables for LaTeX, with the booktabs and graphicx packages."""

from textwrap import wrap

from analysis.report.document import SIMULATED, ReportTable

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | dict.fromkeys(range(32), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as options of the line break before.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
    }
)


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def latex(table: ReportTable, simulated: bool = False) -> str:
    """A float to include with \\input. Intervals stand below estimates; a wide table shrinks."""
    alignment = "".join("r" if table.is_numeric(name) else "l" for name in table.columns)
    caption = f"{table.title} ({SIMULATED.lower()})" if simulated else table.title
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{escaped(caption)}}}\label{{tab:{table.name}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(_heading(table, name) for name in table.columns) + r" \\",
        r"\midrule",
    ]
    for row in table.rows():
        for cells in zip(*row, strict=True):
            if any(cells):
                lines.append(" & ".join(map(escaped, cells)) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if table.note:
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {escaped(table.note)}}}")
    return "\n".join([*lines, r"\end{table}", ""])


def _heading(table: ReportTable, column: str) -> str:
    """Long headings are stacked, so that the table fits a page."""
    side = "r" if table.is_numeric(column) else "l"
    lines = wrap(table.heading(column), 11, break_long_words=False)
    stacked = r"\\".join(map(escaped, lines))
    return rf"\shortstack[{side}]{{{stacked}}}" if len(lines) > 1 else stacked
