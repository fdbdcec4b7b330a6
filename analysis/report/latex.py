"""Tables for LaTeX, with the booktabs and graphicx packages."""

import re
import unicodedata
from textwrap import wrap

from analysis.report.document import SIMULATED, ReportTable

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδζηθικλμνξπρστυχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
_MATHS = {letter: name.title() if letter.isupper() else name for letter, name in _GREEK.items()}
_MATHS |= {"ε": "varepsilon", "φ": "varphi", "ς": "varsigma", "∆": "Delta", "∞": "infty"}
_MATHS |= {
    "≥": "geq",
    "≤": "leq",
    "≠": "neq",
    "≈": "approx",
    "∈": "in",
    "√": "surd",
    "↔": "leftrightarrow",
}

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | dict.fromkeys([*range(32), *range(127, 160)], " ")
    | {letter: f"$\\{name}$" for letter, name in _MATHS.items()}
    # These Greek letters look like Latin ones, so TeX has no names for them.
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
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
# pdflatex's default font has the accented Latin letters, but for a few, and common signs.
_BEYOND_PDFLATEX = re.compile(r"[^\0-\u017e—‘’“”…€•‰†→←Ș-ț]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]")


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def latex(table: ReportTable, simulated: bool = False) -> str:
    """A float to include with \\input. Intervals stand below estimates; a wide table shrinks."""
    alignment = "".join("r" if table.is_numeric(name) else "l" for name in table.columns)
    caption = f"{table.title} ({SIMULATED.lower()})" if simulated else table.title
    lines = [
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
    body = "\n".join([*lines, r"\end{table}", ""])
    return r"% Needs \usepackage{booktabs,graphicx}" + f"\n{_engine_check(body)}{body}"


def needs_unicode_engine(text: str) -> bool:
    """Whether this LaTeX has letters that pdflatex cannot set, such as Cyrillic ones."""
    return _BEYOND_PDFLATEX.search(text) is not None


def _engine_check(body: str) -> str:
    """Under pdflatex, the first error then says what to do."""
    if not needs_unicode_engine(body):
        return ""
    return (
        "% Compile with lualatex or xelatex, and a font that has this table's letters, such as:\n"
        "% \\usepackage{fontspec} \\setmainfont{DejaVu Serif}\n"
        "% If you have set up pdflatex for them, delete the next line.\n"
        r"\ifdefined\Umathcode\else\errmessage{This table has letters that pdflatex lacks. "
        r"Use lualatex or xelatex, as the top of the table's file says}\fi"
        "\n"
    )


def _heading(table: ReportTable, column: str) -> str:
    """Long headings are stacked, so that the table fits a page."""
    side = "r" if table.is_numeric(column) else "l"
    lines = wrap(table.heading(column), 11, break_long_words=False)
    stacked = r"\\".join(map(escaped, lines))
    return rf"\shortstack[{side}]{{{stacked}}}" if len(lines) > 1 else stacked
